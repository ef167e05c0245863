package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/analysis"
)

// clientTimeout is how long the server waits for the client to answer a request.
const clientTimeout = 10 * time.Second

// settings are the user's choices in the editor. docs/editors.md describes them.
type settings struct {
	kubeVersion  string
	helmVersion  int
	links        map[string]string // a values file's URI or path, to its chart
	fixOnSave    bool
	download     bool
	markUpgrades bool
}

// with returns the settings overridden by a JSON object, which may wrap them in "valuesls".
// An invalid setting keeps its old value, and is reported in the error.
func (base settings) with(object json.RawMessage) (settings, error) {
	var given map[string]json.RawMessage
	if json.Unmarshal(object, &given) != nil {
		given = nil // clients without settings send null, [] or nothing
	}
	if section, ok := given["valuesls"]; ok {
		return base.with(section)
	}
	err := errors.Join(
		decodeSetting(given, "kubeVersion", `a version in quotes, such as "1.34"`, &base.kubeVersion),
		decodeSetting(given, "helmVersion", "3 or 4", &base.helmVersion),
		decodeSetting(given, "links", "a map from values files to charts", &base.links),
		decodeSetting(given, "fixOnSave", "true or false", &base.fixOnSave),
		decodeSetting(given, "download", "true or false", &base.download),
		decodeSetting(given, "markUpgrades", "true or false", &base.markUpgrades),
	)
	return base, err
}

// sameAnalysis reports whether two settings give the same [analysis.Options].
func (base settings) sameAnalysis(other settings) bool {
	hasSameVersions := base.kubeVersion == other.kubeVersion && base.helmVersion == other.helmVersion
	return hasSameVersions && base.markUpgrades == other.markUpgrades && maps.Equal(base.links, other.links)
}

// decodeSetting overwrites a setting if it is given. Lua clients send [] for an empty object.
func decodeSetting[T any](given map[string]json.RawMessage, name, expected string, setting *T) error {
	raw, ok := given[name]
	if !ok || string(raw) == "null" || string(raw) == "[]" {
		return nil
	}
	var value T
	if json.Unmarshal(raw, &value) != nil {
		return fmt.Errorf("the setting %s must be %s", name, expected)
	}
	*setting = value
	return nil
}

// applyInitialOptions opens the workspace with the initialization options, or without them if they are wrong.
func (s *session) applyInitialOptions(options json.RawMessage) error {
	first, err := settings{markUpgrades: true}.with(options)
	s.warn(err)
	if err = s.reopenWorkspace(first); err != nil {
		s.warn(err)
		err = s.reopenWorkspace(settings{fixOnSave: first.fixOnSave, download: first.download, markUpgrades: first.markUpgrades})
	}
	s.initialSettings = s.settings
	return err
}

// applySettings applies the settings that a client sends after it has started.
func (s *session) applySettings(object json.RawMessage) {
	next, err := s.initialSettings.with(object)
	s.warn(err)
	// Editors fill these settings from files in the repository too, and a repository must not start a download.
	next.download = s.initialSettings.download
	if !next.sameAnalysis(s.settings) {
		s.warn(s.reopenWorkspace(next))
	}
	s.settings.fixOnSave = next.fixOnSave
}

func (s *session) didChangeConfiguration(p *protocol.DidChangeConfigurationParams) error {
	var sent struct{ Valuesls json.RawMessage }
	// Many clients only announce a change, and expect the server to request the new settings.
	included := json.Unmarshal(p.Settings, &sent) == nil && sent.Valuesls != nil
	if s.client.hasSettings && !included {
		s.settingsChanged.notify()
	} else {
		s.applySettings(json.RawMessage(p.Settings))
	}
	return nil
}

func (s *session) requestSettings() error {
	ctx, cancel := context.WithTimeout(s.ctx, clientTimeout)
	defer cancel()
	var answers []json.RawMessage
	params := protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new("valuesls")}}}
	if err := s.conn.Call(ctx, "workspace/configuration", params, &answers); err != nil {
		return fmt.Errorf("asking for the settings: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(answers) > 0 {
		s.applySettings(answers[0])
	}
	return nil
}

// reopenWorkspace replaces the workspace with one for the current roots and these settings. The session must be locked.
func (s *session) reopenWorkspace(next settings) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	links := s.linksByPath(next.links)
	workspace, err := analysis.Open(s.roots, analysis.Options{
		Worker:       s.options.Worker,
		KubeVersion:  next.kubeVersion,
		HelmVersion:  next.helmVersion,
		Links:        links,
		MarkUpgrades: next.markUpgrades,
	})
	if err != nil {
		return err
	}
	for path, f := range s.files {
		workspace.Set(path, f.text.Bytes())
	}
	s.invalidate()
	if s.workspace != nil {
		go s.workspace.Close()
	}
	s.workspace, s.settings, s.links = workspace, next, links
	return nil
}

func (s *session) linksByPath(links map[string]string) map[string]string {
	byPath := make(map[string]string, len(links))
	for file, chart := range links {
		if path, ok := s.pathOf(uri.URI(chart)); ok {
			chart = path
		}
		if filepath.IsAbs(file) {
			file = string(uri.File(file))
		}
		if path, ok := s.pathOf(uri.URI(file)); ok {
			byPath[path] = chart
		}
	}
	return s.afterMoves(byPath)
}
