import ast

from helpers import ROOT

# A module may import from its own layer and those above it in this list.
LAYERS = """
core recordings weights gait tracking readers vision sound inputs demo data measuring
nets targets models fusion inference reports evaluation training testing cli __main__
""".split()


def test_imports_run_one_way():
    backwards = []
    for path in (ROOT / "gaitzoo").glob("*/**/*.py"), (ROOT / "gaitzoo").glob("[a-z]*.py"):
        for file in path:
            own = LAYERS.index(file.relative_to(ROOT / "gaitzoo").with_suffix("").parts[0])
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("gaitzoo."):
                    backwards += [(file.name, node.module)] * (
                        LAYERS.index(node.module.split(".")[1]) > own
                    )
    assert not backwards
