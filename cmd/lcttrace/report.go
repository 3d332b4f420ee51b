package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/query/files"
	"github.com/lcttrace/lcttrace/internal/show/report"
)

func newReport() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report [flags] TRACE...", Short: "Say who made whom wait on which lock",
		Long: `Report says what to change and what that would gain, with the evidence, on one
screen. With --by it shows a tree instead, grouped by any of these aspects:

  lock, instance, kind, mode, phase, process, package, module, request, holder-request
  waiter, holder, root   each also with -line, -stack, -own, -goroutine or -label:KEY
  cause                  what the root was doing; also with -func, -line or -stack

A TRACE is a file, a directory of them, a URL, or - for standard input.`,
		Example: `  lcttrace report lcttrace.lct
  lcttrace report --by lock,root,waiter --from 2s --to 5s lcttrace.lct
  lcttrace report --json --where waiter-label:tenant=blue traces/
  lcttrace report 'http://127.0.0.1:6061?seconds=10'`,
	}
	aspects := by(cmd, "")
	queues := cmd.Flags().Bool("queues", false, "group the waiting in queues, and not that for locks")
	all := cmd.Flags().Bool("all", false, "show every finding and more locks, beyond one screen")
	asJSON := prints(cmd)
	n := limit(cmd, 0, "locks, branches or rows to show (10, 10 or 1000)")
	reads(cmd, 0, func(r *reading, t *files.Trace, _ []string) error {
		if *queues {
			if *aspects == nil {
				*aspects = query.By("lock,holder")
			}
			d, err := report.NewQueueGrouping(t, r.filter, *aspects, *n)
			return show(cmd, d, err)
		}
		if *aspects != nil {
			d, err := report.NewGrouping(t, r.filter, *aspects, *n)
			return show(cmd, d, err)
		}
		d, err := report.NewScreen(t, r.filter, report.ScreenOptions{Rows: *asJSON, Long: *all, Limit: *n})
		return show(cmd, d, err)
	}).filters()
	return cmd
}

func newList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list [flags] LOCK TRACE...", Short: "Show a lock's critical sections, with the waiting each caused",
		Example: "  lcttrace list Store.mu lcttrace.lct",
	}
	prints(cmd)
	n := limit(cmd, 5, "critical sections to show")
	reads(cmd, 1, func(r *reading, t *files.Trace, args []string) error {
		r.filter.Lock = args[0]
		d, err := report.NewListing(t, r.filter, r.finder.Excerpt, *n)
		return show(cmd, d, err)
	}).filters()
	_ = cmd.Flags().MarkHidden("lock")
	return cmd
}

func newHolds() *cobra.Command {
	cmd := &cobra.Command{
		Use: "holds [flags] TRACE...", Short: "Show acquisitions, utilisation and hold times (mode all)",
		Example: "  lcttrace run --mode all . && lcttrace holds lcttrace.lct",
	}
	prints(cmd)
	n := limit(cmd, 5, "locks to show, and sites of each")
	reads(cmd, 0, func(r *reading, t *files.Trace, _ []string) error {
		d, err := report.NewHolds(t, r.filter, *n)
		return show(cmd, d, err)
	}).filters()
	return cmd
}

func newDeadlocks() *cobra.Command {
	cmd := &cobra.Command{
		Use: "deadlocks [flags] TRACE...", Short: "Show who is still waiting, cycles and lock order inversions",
		Long: `Deadlocks shows who is still waiting when the trace ends, who holds those locks,
and wait-for cycles. The default mode infers the holders. Mode all knows them, and
also shows recursive read locks and inversions that have not deadlocked yet.`,
		Example: "  lcttrace test --mode all ./... ; lcttrace deadlocks lcttrace.lct",
	}
	prints(cmd)
	reads(cmd, 0, func(r *reading, t *files.Trace, _ []string) error {
		d, err := report.NewDeadlocks(t, r.filter)
		return show(cmd, d, err)
	}).filters()
	return cmd
}

func newSleeps() *cobra.Command {
	cmd := &cobra.Command{
		Use: "sleeps [flags] TRACE...", Short: "Show sleeps on channels, Cond and WaitGroup, with wakers",
		Example: "  lcttrace run . && lcttrace sleeps lcttrace.lct",
	}
	aspects := by(cmd, "")
	prints(cmd)
	n := limit(cmd, 10, "rows to show")
	reads(cmd, 0, func(r *reading, t *files.Trace, _ []string) error {
		if *aspects != nil {
			d, err := report.NewSleepGrouping(t, r.filter, *aspects, *n)
			return show(cmd, d, err)
		}
		d, err := report.NewSleeps(t, r.filter, *n)
		return show(cmd, d, err)
	}).filters()
	return cmd
}

func newRequests() *cobra.Command {
	cmd := &cobra.Command{
		Use: "requests [flags] TRACE...", Short: "Show where the time of each kind of request went, and of its slowest",
		Long: `Requests follows each kind of request through the goroutines that it waited for, and
says where its time went: behind which lock, and what the goroutine at the end was
doing. With --by it groups that time by any of the aspects of "lcttrace report".`,
		Example: `  lcttrace requests lcttrace.lct
  lcttrace requests --trace-id 4bf92f3577b34da6a3ce929d0e0e4736 lcttrace.lct
  lcttrace requests --by request,lock,cause-line lcttrace.lct
  lcttrace report --by request,holder-request lcttrace.lct`,
	}
	aspects := by(cmd, "")
	prints(cmd)
	n := limit(cmd, 10, "kinds, requests or branches to show")
	id := traceID(cmd)
	cmd.MarkFlagsMutuallyExclusive("by", "trace-id")
	reads(cmd, 0, func(r *reading, t *files.Trace, _ []string) error {
		if *id != "" {
			d, err := report.NewTraced(t, r.filter, string(*id), *n)
			return show(cmd, d, err)
		}
		if *aspects != nil {
			d, err := report.NewPathGrouping(t, r.filter, *aspects, *n)
			return show(cmd, d, err)
		}
		d, err := report.NewRequests(t, r.filter, *n)
		return show(cmd, d, err)
	}).filters()
	return cmd
}

func newDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff [flags] OLD NEW", Short: "Compare two traces: the work done, and waiting by lock and holder",
		Example: "  lcttrace diff before.lct after.lct",
	}
	prints(cmd)
	n := limit(cmd, 10, "locks to show")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 2 {
			return errors.New("diff needs two traces, the old and the new")
		}
		return nil
	}
	reads(cmd, 1, func(r *reading, after *files.Trace, args []string) error {
		before, err := r.openBaseline(args[0])
		if err != nil {
			return err
		}
		defer before.Close()
		d, err := report.NewDiff(before, after, r.filter, *n)
		return show(cmd, d, err)
	}).filters()
	return cmd
}

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use: "check [flags] TRACE...", Short: "Fail if a trace is over budget, for CI",
		Long: `Check exits with 1 if a budget is exceeded or the trace has lost data, and with 2
if it cannot tell. A BUDGET is a duration, or LOCK=DURATION for each lock whose
name contains LOCK. Budgets may be repeated.`,
		Example: `  lcttrace check --max-total 2s --max-p99 Store.mu=5ms lcttrace.lct
  lcttrace check --baseline main.lct --max-increase 25% lcttrace.lct
  lcttrace check --order --baseline main.lct lcttrace.lct`,
	}
	var rules report.Rules
	f := cmd.Flags()
	budgets := []struct {
		measure report.Rule
		texts   *[]string
	}{
		{report.Total, f.StringArray("max-total", nil, "`BUDGET` for all the waiting")},
		{report.P99, f.StringArray("max-p99", nil, "`BUDGET` for the 99th percentile of a lock's waits")},
		{report.Max, f.StringArray("max-wait", nil, "`BUDGET` for any one wait")},
	}
	f.BoolVar(&rules.Order, "order", false, "allow no deadlock or inversion (mode all)")
	baseline := f.String("baseline", "", "compare with `TRACE`; alone, like --order but allowing its problems")
	increase := f.String("max-increase", "", "allow `PERCENT` more waiting, latency and time than the baseline")
	f.BoolVar(&rules.AllowLoss, "allow-loss", false, "accept a trace that has lost data")
	prints(cmd)
	reads(cmd, 0, func(r *reading, t *files.Trace, _ []string) error {
		for _, kind := range budgets {
			for _, text := range *kind.texts {
				b, err := report.ParseBudget(kind.measure, text)
				if err != nil {
					return err
				}
				rules.Budgets = append(rules.Budgets, b)
			}
		}
		if *baseline != "" {
			old, err := r.openBaseline(*baseline)
			if err != nil {
				return err
			}
			defer old.Close()
			rules.Order = rules.Order || *increase == ""
			rules.Baseline = old
		}
		if *increase != "" {
			fraction, err := report.ParseIncrease(*increase)
			if err != nil {
				return err
			}
			if rules.Baseline == nil {
				return errors.New("--max-increase needs a --baseline")
			}
			rules.MaxIncrease = &fraction
		}
		if rules.Budgets == nil && !rules.Order && rules.MaxIncrease == nil {
			return errors.New("nothing to check: give --max-total, --max-p99, --max-wait, --order or --baseline")
		}
		d, err := report.NewCheck(t, r.filter, rules)
		err = show(cmd, d, err)
		if err == nil && !d.Passed {
			return exitError{Code: exitFailedCheck}
		}
		return err
	}).filters()
	return cmd
}
