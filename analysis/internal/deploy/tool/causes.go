package tool

import (
	"bytes"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// The causes that several tools share.
var (
	SOPS          = &values.Cause{Name: "SOPS", Cure: "check the decrypted file", Encrypted: true}
	Patch         = &values.Cause{Name: "Kustomize patch", Cure: "check the output of kustomize build"}
	PostRenderer  = &values.Cause{Name: "post-renderer"}
	RemoteFile    = &values.Cause{Name: "values file at a URL", Cure: "keep a copy in the repository, and list that"}
	InRemoteChart = &values.Cause{Name: "values file inside a chart that is not in the repository"}
	FilePattern   = &values.Cause{Name: "values file named by a pattern", Cure: "list each file by its name"}
	UnknownChart  = &values.Cause{Name: "chart that cannot be worked out", Cure: "write the chart and its version out"}
	WrongShape    = &values.Cause{Name: "field of the wrong type", Cure: "correct it"}

	unknownPath = &values.Cause{Name: "path that cannot be worked out", Cure: "list the release's files under releases in .valuesls.yaml"}
	missingPath = &values.Cause{Name: "missing file", Cure: "create it, or correct its path"}
	ignoredPath = &values.Cause{Name: "missing file that Git ignores", Cure: "create it before the check"}
	outsidePath = &values.Cause{Name: "file outside the workspace", Cure: "give --root a folder that holds it too"}
	unreadFile  = &values.Cause{Name: "file that cannot be read", Cure: "make it a readable file of at most 5 MiB"}

	ansibleVault = &values.Cause{Name: "Ansible Vault", Cure: "check the decrypted file", Encrypted: true}
)

// How encrypted values begin.
const (
	sopsPrefix         = "ENC[AES256_GCM,"
	ansibleVaultHeader = "$ANSIBLE_VAULT;"
)

// unreadableFormats are the headers of files that stand in the place of their content.
var unreadableFormats = []struct {
	header string
	cause  *values.Cause
}{
	{"\x00GITCRYPT\x00", &values.Cause{Name: "git-crypt", Cure: "run: git-crypt unlock", Encrypted: true}},
	{ansibleVaultHeader, ansibleVault},
	{"version https://git-lfs.github.com/spec/", &values.Cause{Name: "Git LFS pointer", Cure: "run: git lfs pull"}},
}

// WhyUnreadable returns the cause if all of a file is encrypted or kept elsewhere, and otherwise nil.
func WhyUnreadable(text []byte) *values.Cause {
	for _, format := range unreadableFormats {
		if bytes.HasPrefix(text, []byte(format.header)) {
			return format.cause
		}
	}
	return nil
}
