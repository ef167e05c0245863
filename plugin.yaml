name: valuesls
version: 0.1.0
usage: check and fix Helm values
description: Find the values that a chart or Kubernetes will refuse or misread, and fix them.
platformCommand:
  - command: $HELM_PLUGIN_DIR/bin/valuesls
hooks:
  install: sh "$HELM_PLUGIN_DIR/scripts/helm-plugin.sh"
  update: sh "$HELM_PLUGIN_DIR/scripts/helm-plugin.sh"
