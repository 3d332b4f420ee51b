// Package format defines a trace: its chunks, its one event table and their
// binary encoding. docs/format.md describes the same for other implementers.
//
// One description of the layout, in layout.go, drives both the encoder and the
// decoder, so they cannot disagree.
package format
