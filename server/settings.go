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

// answerTime is how long a request of ours waits for the client.
const answerTime = 10 * time.Second

// settings are the user's choices in the editor. docs/editors.md describes them.
type settings struct {
	kubeVersion string
	helmVersion int
	links       map[string]string // a values file's URI or path, to its chart
	fixOnSave   bool
	download    bool
}

// with returns the settings overridden by a JSON object, which may wrap them in "valuesls".
// What it cannot use it leaves as it was, and reports.
func (base settings) with(object json.RawMessage) (settings, error) {
	var given map[string]json.RawMessage
	if json.Unmarshal(object, &given) != nil {
		given = nil // clients without settings send null, [] or nothing
	}
	if section, ok := given["valuesls"]; ok {
		return base.with(section)
	}
	err := errors.Join(
		take(given, "kubeVersion", `a version in quotes, such as "1.34"`, &base.kubeVersion),
		take(given, "helmVersion", "3 or 4", &base.helmVersion),
		take(given, "links", "a map from values files to charts", &base.links),
		take(given, "fixOnSave", "true or false", &base.fixOnSave),
		take(given, "download", "true or false", &base.download),
	)
	return base, err
}

func take[T any](given map[string]json.RawMessage, name, wanted string, setting *T) error {
	raw, ok := given[name]
	if !ok || string(raw) == "null" || string(raw) == "[]" {
		return nil
	}
	var value T
	if json.Unmarshal(raw, &value) != nil {
		return fmt.Errorf("the setting %s must be %s", name, wanted)
	}
	*setting = value
	return nil
}

// configureFirst opens the workspace with the initialization options, or without them if they are wrong.
func (s *session) configureFirst(options json.RawMessage) error {
	first, err := settings{}.with(options)
	s.warn(err)
	if err = s.reopen(first); err != nil {
		s.warn(err)
		err = s.reopen(settings{fixOnSave: first.fixOnSave, download: first.download})
	}
	s.initial = s.settings
	return err
}

// configure applies the settings that a client sends after it has started.
func (s *session) configure(object json.RawMessage) {
	next, err := s.initial.with(object)
	s.warn(err)
	// Editors fill these settings from files in the repository too, and a repository must not start a download.
	next.download = s.initial.download
	if now := s.settings; next.kubeVersion != now.kubeVersion || next.helmVersion != now.helmVersion || !maps.Equal(next.links, now.links) {
		s.warn(s.reopen(next))
	}
	s.settings.fixOnSave = next.fixOnSave
}

func (s *session) warn(err error) {
	if err != nil {
		s.tell(protocol.MessageTypeWarning, err.Error())
	}
}

func (s *session) didChangeConfiguration(p *protocol.DidChangeConfigurationParams) error {
	var sent struct{ Valuesls json.RawMessage }
	if s.client.hasSettings && (json.Unmarshal(p.Settings, &sent) != nil || sent.Valuesls == nil) {
		s.configured.raise()
	} else {
		s.configure(json.RawMessage(p.Settings))
	}
	return nil
}

func (s *session) askForSettings() error {
	ctx, cancel := context.WithTimeout(s.ctx, answerTime)
	defer cancel()
	var answers []json.RawMessage
	question := protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new("valuesls")}}}
	if err := s.conn.Call(ctx, "workspace/configuration", question, &answers); err != nil {
		return fmt.Errorf("asking for the settings: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(answers) > 0 {
		s.configure(answers[0])
	}
	return nil
}

// reopen replaces the workspace with one for the current roots and these settings. The session must be locked.
func (s *session) reopen(next settings) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	workspace, err := analysis.Open(s.roots, analysis.Options{
		Worker:      s.options.Worker,
		KubeVersion: next.kubeVersion,
		HelmVersion: next.helmVersion,
		Links:       s.linksByPath(next.links),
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
	s.workspace, s.settings = workspace, next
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
	return byPath
}
