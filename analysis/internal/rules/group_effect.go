package rules

var effectGroup = Group{Title: "Values that have no effect"}
