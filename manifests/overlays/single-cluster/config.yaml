delivery:
  backend: local
