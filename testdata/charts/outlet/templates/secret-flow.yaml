{apiVersion: v1, kind: Secret, metadata: {name: flow}, stringData: {seed: {{ quote .Values.seed }}, all: {{ toJson .Values.vault | quote }}}}
