// Package query chooses and adds up what package blame finds. Reports, the page,
// exports and live endpoints all go through it, so a filter, a time range or an
// aspect means the same in each.
//
// It has one of each thing:
//
//   - a [Subject], as which a share of a wait, a hold, a sleep or a note is seen;
//   - a table of aspects, each of which reads one value from a Subject;
//   - a [Filter], which requires values of aspects;
//   - a [Tree], which adds up Subjects by the values of aspects.
//
// It imports only the standard library, since traced programs link it.
package query
