package kube

import (
	"context"
	"sync"
)

// Warm builds, in the background, the tables that the first validation would wait for.
var Warm = sync.OnceFunc(func() {
	go func() {
		for doc := range documents([]byte(commonObjects)) {
			obj, _ := Decode(doc)
			_, _ = NewValidator().Validate(context.Background(), obj)
		}
	}()
})

// commonObjects reach most of the types that charts render.
const commonObjects = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  selector: {matchLabels: {a: a}}
  template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: v1
kind: Service
metadata: {name: a}
spec: {ports: [{port: 80}]}
`
