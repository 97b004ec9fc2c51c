delivery:
  backend: karmada
  hubKubeconfig: /etc/refgate/hub/kubeconfig
