package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// packageReport is one package's share of a Report.
type packageReport struct {
	findings  []finding.Finding
	users     int
	unchecked []finding.Code // once for each upgrade
}

// reporter makes the findings of one package.
type reporter struct {
	*auditor
	pkg         string
	now, before *outcomes // in the audited catalog, and in the older one's own audit
	judge       *judge
	budget      *simulate.Budget          // for explaining, and for trying edits
	others      follower                  // for users in channels that are not theirs
	tried       int                       // users followed, in trying edits
	scales      map[string]versions.Scale // by channel
	unsound     map[entryKey]bool         // the entries that cannot be installed, or whose users meet an error
}

// entryKey names an entry of a channel.
type entryKey struct{ channel, bundle string }

func (a *auditor) auditPackage(ctx context.Context, pkg string) (report packageReport, err error) {
	r := &reporter{auditor: a, pkg: pkg, budget: simulate.NewBudget(a.Budget), scales: map[string]versions.Scale{}, unsound: map[entryKey]bool{}}
	undescribed := r.describe(ctx)
	if r.now, err = a.outcomes[pkg](); err != nil {
		return report, err
	}
	older := a.Request
	older.Catalog, older.Since = a.Since, new(catalog.Snapshot)
	if r.before, err = older.followAll(ctx, pkg, simulate.NewBudget(a.Budget), older.users(pkg)); err != nil {
		return report, err
	}
	r.others, r.judge = a.follower(pkg, r.budget), newJudge(a.Request, r.before)

	for _, find := range []func(context.Context) ([]finding.Finding, error){r.invalid, r.failed, r.closedChannels} {
		findings, err := find(ctx)
		if err != nil {
			return report, err
		}
		report.findings = append(report.findings, findings...)
	}
	var unread []upgrade
	for _, u := range r.now.upgrades() {
		verdict := r.judge.of(ctx, u)
		if verdict.unread != nil {
			unread = append(unread, u)
		}
		if !r.judge.older[u.key()] {
			report.unchecked = append(report.unchecked, verdict.unchecked...)
		}
	}
	report.findings, report.users = slices.Concat(report.findings, r.changes(), r.unfetched(undescribed, unread)), len(r.now.users)
	return report, nil
}

// describe fetches the install modes that a registry server does not list.
func (r *reporter) describe(ctx context.Context) (failure error) {
	for _, s := range []*catalog.Snapshot{r.Catalog, r.Since} {
		if p := s.Package(r.pkg); p != nil {
			_, err := s.Describe(ctx, p.Bundles()...)
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}

// unfetched warns of the checks that a failed fetch prevented.
func (r *reporter) unfetched(undescribed error, unread []upgrade) (findings []finding.Finding) {
	const next = "remove that fault, and audit again"
	if undescribed != nil {
		f, _ := r.finding(finding.NotChecked, resolver.SeverityWarning, "", nil)
		f.Unchecked = finding.DropsInstallMode
		findings = append(findings, worded(f, "some install modes could not be fetched: "+undescribed.Error(), next))
	}
	if unread != nil {
		f, span := r.finding(finding.NotChecked, resolver.SeverityWarning, "", slice.Map(unread, func(u upgrade) string { return u.to.Name() }))
		f.Unchecked = finding.SelectorChanged
		findings = append(findings, worded(f, "the manifests were not checked for upgrades to "+span+": "+r.judge.judged[unread[0]].unread.Error(), next))
	}
	return findings
}

// failed makes the findings about users, less what they suffered in the older catalog too.
func (r *reporter) failed(ctx context.Context) (findings []finding.Finding, err error) {
	failures, known := slices.Concat(r.now.refused, r.judge.failures(ctx, r.now)), map[failureKey]bool{}
	for _, f := range failures {
		if f.fault == nil || f.fault.fails() {
			r.unsound[entryKey{f.channel, f.bundle.Name()}] = true
		}
	}
	if len(failures) > len(r.now.refused) {
		for _, f := range r.judge.failures(ctx, r.before) {
			known[f.key()] = true
		}
	}
	lacked := map[failureKey]bool{}
	for _, f := range r.before.refused {
		known[f.key()], lacked[f.key()] = f.code != undecided, f.lacksProvider()
		if f.code == undecided && !r.now.has[f.key()] {
			f.inOlder = true
			failures = append(failures, f)
		}
	}
	findings = r.masked(slices.DeleteFunc(slices.Clone(failures), func(f failure) bool {
		return f.code != finding.Stranded || !lacked[f.key()] || f.lacksProvider()
	}))
	failures = slices.DeleteFunc(failures, func(f failure) bool { return known[f.key()] })
	slices.SortStableFunc(failures, func(a, b failure) int { return compareCodes(a.code, b.code) })
	groups, err := r.group(ctx, failures)
	if err != nil {
		return nil, err
	}
	for _, g := range groups {
		f, err := r.findingOf(ctx, g)
		if err != nil {
			return nil, err
		}
		findings = append(findings, f)
	}
	return findings, nil
}

// masked warns of users whom the older catalog stranded only for want of a provider, which their clusters may have.
func (r *reporter) masked(failures []failure) []finding.Finding {
	if len(failures) == 0 {
		return nil
	}
	f, span := r.finding(finding.NotChecked, resolver.SeverityWarning, "", slice.Map(failures, func(f failure) string { return f.bundle.Name() }))
	f.Unchecked = finding.Stranded
	return []finding.Finding{worded(f, "users of "+span+" are stranded for a new cause, which is not counted since they lacked a provider before",
		"audit again with a background catalog that has their dependencies")}
}

func (r *reporter) findingOf(ctx context.Context, g failureGroup) (finding.Finding, error) {
	order := r.scale(g.channel)
	newest := slices.MaxFunc(g.failures, func(a, b failure) int { return order.Compare(a.bundle.Name(), b.bundle.Name()) })
	f, span := r.finding(g.code, resolver.SeverityError, g.channel, slice.Map(g.failures, func(f failure) string { return f.bundle.Name() }))
	if newest.fault != nil {
		if !newest.fault.fails() {
			f.Severity = resolver.SeverityWarning
		}
		return worded(f, wordFault(g.failures, span), adviceOnFault(g.code)), nil
	}
	f.Reason, f.Cause = g.reason, g.missing
	if g.code == undecided {
		f.Action.Supply = finding.InputBudget
		return worded(f, wordUndecided(span, g.inOlder), advice(f.Reason)), nil
	}
	why, err := r.why(ctx, newest.refusal)
	if err != nil {
		return f, err
	}
	if g.code == finding.Uninstallable {
		if !g.atHead {
			f.Severity = resolver.SeverityWarning
		}
		return worded(f, wordUninstallable(span, g.atHead, why), advice(f.Reason)), nil
	}
	stranded := r.newStranding(g)
	fix, err := r.findEdit(ctx, stranded)
	f.Action.Entries = fix.entries
	if g.reason == resolver.ReasonChannelNotFound {
		f.Action.Remedy = r.switchTo(g.channel, g.rescue)
		why, fix.words = wordSwitch(f.Action.Remedy, fix.words)
	}
	return worded(f, r.wordStranded(stranded, span, why), fix.words), err
}

func (r *reporter) explain(ctx context.Context, request resolver.Request) (explanation *resolver.Explanation, err error) {
	r.budget.Spend(func(left time.Duration) {
		request.Budget = r.atLeastSome(left)
		explanation, err = resolver.Explain(ctx, request, userSubscription)
	})
	return explanation, err
}

// scale ranks a channel's entries in both catalogs or, for no channel, the package's bundles.
func (r *reporter) scale(channel string) versions.Scale {
	if r.scales[channel] != nil {
		return r.scales[channel]
	}
	var bundles []*catalog.Bundle
	for _, p := range []*catalog.Package{r.Since.Package(r.pkg), r.Catalog.Package(r.pkg)} {
		if p != nil && channel == "" {
			bundles = append(bundles, p.Bundles()...)
		} else if p != nil && p.Channel(channel) != nil {
			bundles = append(bundles, members(p, p.Channel(channel))...)
		}
	}
	r.scales[channel] = versions.NewScale(bundles)
	return r.scales[channel]
}

// finding starts one, and also returns its bundles in words.
func (r *reporter) finding(code finding.Code, severity resolver.Severity, channel string, bundles []string) (f finding.Finding, span string) {
	f = finding.Finding{Code: code, Severity: severity, Subject: finding.Subject{Package: r.pkg, Channel: channel}, Bundles: r.scale(channel).Sorted(bundles)}
	var last string
	if len(f.Bundles) > 0 {
		last = f.Bundles[len(f.Bundles)-1]
	}
	f.Position = r.Catalog.Position(r.pkg, channel, last)
	return f, r.scale(channel).Words(f.Bundles)
}

func worded(f finding.Finding, message, next string) finding.Finding {
	f.Message, f.Next = text.Plain(message), text.Plain(next)
	return f
}
