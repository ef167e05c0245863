package rules

var languageGroup = Group{Title: "Text in another language"}
