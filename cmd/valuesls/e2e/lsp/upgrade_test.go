package lsp

import (
	"testing"

	"github.com/valuesls/valuesls/internal/gittest"
)

const (
	claimTemplate = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: {{ .Values.size }}}
`
	storeValues = "store/values-prod.yaml"
)

// withCommittedClaim commits a release whose claim has 10Gi.
func withCommittedClaim(e *editor) *gittest.Repository {
	repository := gittest.New(e.t)
	repository.Dir = e.root
	repository.Git("init")
	repository.Commit(map[string]string{
		"store/Chart.yaml": "apiVersion: v2\nname: store\nversion: 1.0.0\n", "store/values.yaml": "size: 1Gi\n",
		"store/templates/claim.yaml": claimTemplate, storeValues: "size: 10Gi\n",
	})
	return repository
}

func TestAnEditThatBreaksTheUpgradeIsMarkedUntilItIsCommitted(t *testing.T) {
	e := launch(t)
	repository := withCommittedClaim(e)
	e.initialize(pushing, nil, e.root)
	d := e.open(storeValues, "size: 10Gi\n")
	e.awaitErrors(d)

	replace(d, "10Gi", "5Gi")
	e.awaitErrors(d, "5Gi")
	replace(d, "5Gi", "20Gi")
	e.awaitErrors(d)

	replace(d, "20Gi", "2Gi")
	e.write(storeValues, d.Text)
	e.awaitErrors(d, "2Gi")
	repository.Commit(nil)
	e.awaitErrors(d)
}

func TestMarkingUpgradesCanBeSwitchedOff(t *testing.T) {
	e := launch(t)
	withCommittedClaim(e)
	e.initialize(pulling, nil, e.root)
	d := e.open(storeValues, "size: 5Gi\n")
	e.wantErrors(d, "5Gi")
	e.Notify("workspace/didChangeConfiguration", object{"settings": object{"valuesls": object{"markUpgrades": false}}})
	e.wantErrors(d)
}
