//go:build !linux && !darwin

package revision

import "io/fs"

func changeTime(fs.FileInfo) int64 { return 0 }
