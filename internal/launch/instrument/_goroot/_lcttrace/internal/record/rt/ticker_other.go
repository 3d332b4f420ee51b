package rt

// In a patched GOROOT this file replaces the one of the same name: no goroutine ticks.
