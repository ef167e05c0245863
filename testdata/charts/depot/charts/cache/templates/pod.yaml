apiVersion: v1
kind: Pod
metadata:
  name: {{ .Chart.Name }}
spec:
  containers:
    - name: cache
      image: cache:1
      imagePullPolicy: {{ .Values.global.pullPolicy }}
      ports:
        - containerPort: {{ .Values.port }}
