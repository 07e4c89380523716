# One joint a line, as in `Head;-0.028;0.795;2.586`, with no clock.
rows: joints
rename: {Hip-centro: HipCenter}
fps: 30
