package cpus

import (
	"testing"
	"testing/fstest"
)

func machine(files ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		root[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return root
}

func TestTheFirstReading(t *testing.T) {
	const thread = "proc/self/task/7/schedstat"
	for name, c := range map[string]struct {
		root  fstest.MapFS
		want  Waits
		known bool
	}{
		"another system":        {machine(), Waits{}, false},
		"statistics turned off": {machine(thread, "0 0 0\n"), Waits{}, false},
		"version 2, with the quota on a parent": {machine(
			thread, "900 40 3\n",
			"proc/self/task/8/schedstat", "100 2 1\n",
			"proc/self/cgroup", "0::/pod/app\n",
			"sys/fs/cgroup/pod/app/cpu.stat", "usage_usec 9\nthrottled_usec 0\n",
			"sys/fs/cgroup/pod/app/cpu.max", "max 100000\n",
			"sys/fs/cgroup/pod/cpu.stat", "usage_usec 9\nthrottled_usec 5\n",
			"sys/fs/cgroup/pod/cpu.max", "50000 100000\n",
		), Waits{42, 5000, 500}, true},
		"version 1, in a container that sees the host's path": {machine(
			thread, "900 40 3\n",
			"proc/self/cgroup", "3:cpuset:/x\n2:cpu,cpuacct:/docker/abc\n",
			"sys/fs/cgroup/cpu/cpu.stat", "nr_throttled 2\nthrottled_time 77\n",
			"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n",
			"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n",
		), Waits{40, 77, 1500}, true},
	} {
		m := Meter{Root: c.root}
		if got, known := m.Read(); got != c.want || known != c.known {
			t.Errorf("%s: got %+v and %t", name, got, known)
		}
	}
}

func TestAThreadThatEndsTakesNothingBack(t *testing.T) {
	m := Meter{Root: machine("proc/self/task/1/schedstat", "1 100 1", "proc/self/task/2/schedstat", "1 5000 1")}
	m.Read()
	m.Root = machine("proc/self/task/1/schedstat", "2 130 2", "proc/self/task/3/schedstat", "1 4 1")
	if got, _ := m.Read(); got.RunQueue != 34 {
		t.Errorf("got %+v", got)
	}
}
