# conda env create -f environment.yml && conda activate skilllab && skilllab setup
name: skilllab
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.15
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
