apiVersion: v2
name: demo
description: A web service with notebooks and a model, each of which wants its numbers written differently.
version: 1.0.0
appVersion: "2.4.1"
