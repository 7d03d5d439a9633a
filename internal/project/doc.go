// Package project has the tests that hold for the tree as a whole: its layers, its generated
// page, its freedom from tokens, and the ways in which it is installed and imported.
package project
