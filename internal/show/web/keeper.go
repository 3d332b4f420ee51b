package web

import (
	"cmp"
	"slices"
)

// A keeper has the items that are worth most, of any number.
type keeper[T interface{ worth() int64 }] struct {
	room    int
	items   []T
	omitted int
	least   int64 // worth that can still be among them
}

// admits reports whether an item of that worth is to be added. If not, it counts as omitted.
func (k *keeper[T]) admits(worth int64) bool {
	if worth < k.least {
		k.omitted++
	}
	return worth >= k.least
}

func (k *keeper[T]) add(item T) {
	k.items = append(k.items, item)
	if len(k.items) > 2*k.room {
		k.least = k.best(0)[k.room-1].worth()
	}
}

// best drops all but those that there is room for, and returns these. Each step of detail halves the room.
func (k *keeper[T]) best(detail int) []T {
	if room := max(1, k.room>>detail); len(k.items) > room {
		slices.SortStableFunc(k.items, func(a, b T) int { return cmp.Compare(b.worth(), a.worth()) })
		k.omitted += len(k.items) - room
		k.items = k.items[:room]
	}
	return k.items
}
