site_name: gaitzoo
use_directory_urls: false  # so that the built manual opens from a disk
theme:
  name: readthedocs
  highlightjs: false  # which would load a script from the internet
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
nav:
  - index.md
  - Tutorials:
      - tutorials/one-walk.md
      - tutorials/small-study.md
      - tutorials/own-trainer.md
      - tutorials/plugin.md
  - Recordings:
      - own-data.md
      - skeletons.md
      - motion-capture.md
      - poses.md
      - video-and-sound.md
  - Measuring:
      - measure-output.md
      - measures.md
  - Models:
      - weights.md
      - recipes.md
      - studies.md
      - people.md
      - models.md
      - fusion.md
      - plugins.md
  - Measured figures:
      - patients.md
      - study-results.md
      - people-results.md
      - results.md
      - ablations.md
      - measure-accuracy.md
      - pose-accuracy.md
      - speed.md
  - Look-up:
      - glossary.md
      - reference.md
      - architecture.md
