// Package cpus reads from Linux for how long a process has been kept from its CPUs.
package cpus

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Waits are nanoseconds for which a process wanted a CPU and had none.
type Waits struct {
	RunQueue  int64  // of all its threads
	Throttled int64  // of the cgroup that has most, among its own and those above
	Quota     uint64 // the least of their quotas, in thousandths of a core; 0 for none
}

// A Meter reads the waits of the process that it is in.
type Meter struct {
	Root fs.FS // the root directory

	threads   map[string]int64 // the run queue time of each, at the last reading
	groups    []string         // the directories of its cgroups
	throttled int64
}

// Read returns the waits since the last call, or false if the system does not tell.
func (m *Meter) Read() (w Waits, known bool) {
	if m.threads == nil {
		m.groups = m.findGroups()
	}
	w.RunQueue, known = m.readThreads()
	var throttled int64
	for _, dir := range m.groups {
		throttled = max(throttled, m.readThrottled(dir))
		if quota := m.readQuota(dir); quota > 0 && (w.Quota == 0 || quota < w.Quota) {
			w.Quota = quota
		}
	}
	w.Throttled = max(0, throttled-m.throttled)
	m.throttled = throttled
	return w, known
}

// fields returns the words of a file, or none if it cannot be read.
func (m *Meter) fields(name string) []string {
	text, _ := fs.ReadFile(m.Root, name)
	return strings.Fields(string(text))
}

// number returns the word with index i, or 0 if that is missing or no number.
func number(words []string, i int) int64 {
	if i >= len(words) {
		return 0
	}
	n, _ := strconv.ParseInt(words[i], 10, 64)
	return n
}

// readThreads adds up what the threads have gained. A kernel without the statistics has no
// such files, or only zeros in them.
func (m *Meter) readThreads() (runQueue int64, known bool) {
	const tasks = "proc/self/task"
	entries, _ := fs.ReadDir(m.Root, tasks)
	threads := make(map[string]int64, len(entries))
	for _, entry := range entries {
		stat := m.fields(path.Join(tasks, entry.Name(), "schedstat")) // running, on the run queue, turns
		known = known || number(stat, 2) > 0
		threads[entry.Name()] = number(stat, 1)
		runQueue += max(0, number(stat, 1)-m.threads[entry.Name()])
	}
	m.threads = threads
	return runQueue, known
}

// findGroups returns the directories of the process's cgroup for CPUs and of those above it.
// In a container the path may be the host's, and then only the root is there.
func (m *Meter) findGroups() (dirs []string) {
	text, _ := fs.ReadFile(m.Root, "proc/self/cgroup")
	for line := range strings.Lines(string(text)) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3) // a number, the controllers and a path
		if len(parts) < 3 {
			continue
		}
		mount := "sys/fs/cgroup"
		if slices.Contains(strings.Split(parts[1], ","), "cpu") { // version 1
			mount += "/cpu"
		} else if parts[1] != "" {
			continue
		}
		for group := path.Clean("/" + parts[2]); ; group = path.Dir(group) {
			if dir := path.Join(mount, group); len(m.fields(dir+"/cpu.stat")) > 0 {
				dirs = append(dirs, dir)
			}
			if group == "/" {
				break
			}
		}
	}
	return dirs
}

func (m *Meter) readThrottled(dir string) int64 {
	stat := m.fields(dir + "/cpu.stat")
	if i := slices.Index(stat, "throttled_usec"); i >= 0 {
		return 1000 * number(stat, i+1)
	}
	if i := slices.Index(stat, "throttled_time"); i >= 0 {
		return number(stat, i+1)
	}
	return 0
}

func (m *Meter) readQuota(dir string) uint64 {
	limit := m.fields(dir + "/cpu.max")
	if len(limit) == 0 {
		limit = append(m.fields(dir+"/cpu.cfs_quota_us"), m.fields(dir+"/cpu.cfs_period_us")...)
	}
	quota, period := number(limit, 0), number(limit, 1)
	if quota <= 0 || period <= 0 {
		return 0
	}
	return uint64(1000 * quota / period)
}
