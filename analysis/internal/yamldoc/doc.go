// Package yamldoc reads YAML as Helm does, with the place of every key and
// value, and changes it by editing as few bytes as it can.
//
// Helm's reader decides whether a text is valid and what its values are.
// goccy's lexer only says where the tokens lie, and the tree that is made from
// them is checked against Helm's values before it is returned.
//
// # Reading
//
//   - file.go has [Parse], and document.go splits a stream and reads each document.
//   - helm.go calls Helm's reader, and limits.go bounds what it is given.
//   - token.go cuts the text into tokens, and parser.go arranges them in the syntax tree of syntax.go.
//   - build.go turns that tree into values, and reconcile.go compares them with Helm's.
//   - patch.go reads only the entries that changed since an earlier version, and shift.go moves the others.
//   - text.go, comments.go and anchors.go find lines, comments and anchors.
//
// # Broken and half-typed text
//
//   - outline.go takes each line apart into a row, without a parser.
//   - recover.go leaves out broken entries until Helm accepts the rest.
//   - read_error.go holds an error of Helm's reader, and explain.go rewords it for users.
//   - guess.go and guess_file.go list its likely causes, with the checks of row_checks.go.
//   - mask.go hides the values on a line, for excerpts.
//   - cursor.go and cursor_flow.go say what is being typed at an offset.
//
// # Editing
//
//   - edit.go has [File.Edits], and edit_token.go its fast path for a single token.
//   - set.go, remove.go, move.go and merge.go make the changes, and verify.go checks the result.
//   - detach.go keeps a change away from the anchor behind an alias, and restore.go keeps every comment.
//   - format.go writes values as YAML, in the style that style.go detects.
//
// # Documentation
//
//   - docs.go reads what comments say of each key, and examples.go reads commented-out YAML.
//   - annotations.go finds the comments that name a key's path.
package yamldoc
