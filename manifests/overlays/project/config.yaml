delivery:
  backend: direct
