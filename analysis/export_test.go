package analysis

// OpenOver is [Open] for files that need not be on disk.
var OpenOver = open
