// Guest is a plugin.
package main

import "sync"

// Use waits for l.
func Use(l sync.Locker) { l.Lock() }
