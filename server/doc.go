// Package server is the valuesls language server. It keeps an editor's buffers,
// and translates between the Language Server Protocol and package analysis.
//
// A session is the state of one connection. Each request works on a view, which is the workspace at one
// moment. An edit replaces the view, and so cancels the work that was under way in it.
//
// The session and its state are in these files:
//   - server.go starts a session, and lifecycle.go initializes and ends it. parent.go ends it with the editor's process.
//   - routes.go maps each method of the protocol to its handler.
//   - client.go and settings.go hold the editor's capabilities and the user's settings.
//   - documents.go tracks the open buffers, and watch.go notices changes on disk.
//   - view.go defines views, and task.go runs slow work once for each view.
//   - scan.go says how long an answer waits for the first reading of the workspace.
//
// The features are in these:
//   - diagnostics.go answers clients that pull diagnostics, and publish.go pushes them to the others.
//   - actions.go, quickfix.go and save.go offer code actions and apply fixes on save.
//   - hover.go, completion.go, navigation.go and outline.go answer lookups. trigger.go says when a list of completions opens.
//   - rename.go renames a key.
//   - lens.go offers the choice of a release, for follow.go, or of a chart, for link.go.
//   - commands.go and download.go implement workspace/executeCommand.
//
// They share convert.go and uri.go, which convert to and from the protocol's types, archive.go,
// which reads files inside packed charts, and messages.go and progress.go, which keep the user informed.
// ask.go puts a question to the user, and advice.go rewords the messages that name a flag.
package server
