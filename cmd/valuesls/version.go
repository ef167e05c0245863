package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by scripts/dist.sh.
var release string

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version, and those of the Helm and Kubernetes inside",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              action(func(context.Context, []string) error { return output(versionText()) }),
	}
}

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func versionText() string {
	text := fmt.Sprintf("valuesls %s %s/%s\n", version(), runtime.GOOS, runtime.GOARCH)
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			switch module.Path {
			case "helm.sh/helm/v3", "helm.sh/helm/v4":
				text += "Helm engine " + module.Version + "\n"
			case "k8s.io/kubernetes":
				text += "Kubernetes rules " + module.Version + "\n"
			}
		}
	}
	return text
}
