"""Cells of text and numbers from tables and workbooks, whatever they describe."""
