package config

import (
	"path/filepath"
	"testing"
)

func TestLocate(t *testing.T) {
	sources := Sources{
		{"https://git.example.com/team/charts.git", "/git"},
		{"oci://registry.example.com", "/registry"},
		{"oci://registry.example.com/team/", "/team"},
		{"stable", "/stable"},
	}
	for remote, want := range map[string]string{
		"git@git.example.com:team/charts":            "/git",
		"ssh://git@git.example.com/Team/charts.git/": "/git",
		"git::https://git.example.com/team/charts":   "/git",
		"https://git.example.com/team/charts-old":    "",
		"oci://registry.example.com/team/web":        "/team/web",
		"oci://registry.example.com/other/web":       "/registry/other/web",
		"oci://registry.example.com/../../etc":       "",
		"stable/web":                                 "/stable/web",
		"@stable/web":                                "/stable/web",
		"unstable/web":                               "",
	} {
		if got, _ := sources.Locate(remote); filepath.ToSlash(got) != want {
			t.Errorf("%s is at %q, want %q", remote, got, want)
		}
	}
}
