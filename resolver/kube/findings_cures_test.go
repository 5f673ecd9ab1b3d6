package kube_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// deployed writes a CSV whose Deployment selects the pods with the label app=a.
func deployed(name, status string) string {
	return strings.Replace(csvOf(name, status), "spec: {", "spec: {"+deploying("a")+", ", 1)
}

func TestRecurringFailuresHaveCures(t *testing.T) {
	csv := func(status, want string, more ...string) findingCase {
		return findingCase{objects: append([]string{ownGroup, following("plain", "stable", "installedCSV: plain.v2"), deployed("plain.v2", status)}, more...), want: []string{want}}
	}
	unmet := func(requirement, want string) findingCase {
		return csv("phase: Pending, reason: RequirementsNotMet, requirementStatus: [{"+requirement+"}]", "plain error CSVPending..."+want)
	}
	plan := func(message, want string) findingCase {
		return findingCase{want: []string{"plain error PlanFailed..." + want + "...; then delete the plan, and OLM makes a new one $ -n shop delete installplan install-a"}, objects: running("plain",
			following("plain", "stable", "installedCSV: plain.v1, currentCSV: plain.v2, installPlanRef: {name: install-a}"),
			in("InstallPlan", "install-a", "", fmt.Sprintf("status: {phase: Failed, message: %q}", message)))}
	}
	pod := func(app, status string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: manager-x, namespace: shop, labels: {app: " + app + "}}, status: {phase: Pending, " + status + "}}\n"
	}
	waiting := func(reason, more string) string {
		return "containerStatuses: [{name: proxy, image: 'gone.example/proxy:1', state: {waiting: {reason: " + reason + "}}, " + more + "}]"
	}
	const timeout = "phase: Failed, reason: InstallCheckFailed, message: install timeout"
	checkFindings(t, map[string]findingCase{
		"an immutable selector": csv(`phase: Failed, message: 'install strategy failed: Deployment.apps "manager" is invalid: spec.selector: Invalid value: {}: field is immutable'`,
			"plain error CSVFailed...=> delete Deployment manager...$ -n shop delete deployment manager"),
		"a selector among other faults": csv(`phase: Failed, message: 'Deployment.apps "manager" is invalid: [spec.template: Invalid value, spec.selector: Invalid value: {}: field is immutable]'`,
			"plain error CSVFailed...$ -n shop delete deployment manager"),
		"an account that pods lack": csv(`phase: Failed, message: 'pods "m-" is forbidden: serviceaccount "runner" not found'`, "plain error CSVFailed...=> create ServiceAccount runner"),
		"an image":                  csv(timeout, "plain error CSVFailed...(ImagePullBackOff), with image gone.example/proxy:1 => make image", pod("a", waiting("ImagePullBackOff", ""))),
		"a crash":                   csv(timeout, "plain error CSVFailed...$ -n shop logs manager-x --container=proxy --previous", pod("a", waiting("CrashLoopBackOff", ""))),
		"too little memory":         csv(timeout, "plain error CSVFailed...spec.config.resources", pod("a", waiting("CrashLoopBackOff", "lastState: {terminated: {reason: OOMKilled}}"))),
		"another's pod":             csv(timeout, "plain error CSVFailed...install timeout => find out...$ -n shop describe pods --selector=app=a", pod("b", waiting("ImagePullBackOff", ""))),
		"no node":                   csv("phase: Installing", "plain warning CSVInstalling...has no node (Unschedulable): full", pod("a", "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: full}]")),
		"an unknown failure":        csv("phase: Failed, reason: Odd", "plain error CSVFailed...$ -n shop describe clusterserviceversion plain.v2"),
		"a missing account":         unmet("kind: ServiceAccount, name: runner, status: NotPresent", "$ -n shop create serviceaccount runner"),
		"a flag for a name":         unmet("kind: ServiceAccount, name: --all, status: NotPresent", "a second time$"),
		"another's account":         unmet("kind: ServiceAccount, name: runner, status: PresentNotSatisfied", "=> remove the ownerReferences"),
		"missing rules":             unmet("kind: ServiceAccount, name: runner, status: PresentNotSatisfied, dependents: [{status: NotSatisfied}]", "=> restore the roles"),
		"a required CRD":            unmet("kind: CustomResourceDefinition, name: seals.example.io, status: NotPresent", "=> install the operator that provides CRD seals.example.io"),
		"a conversion webhook": plan(`error validating existing CRs against new CRD's schema for "seals.example.io": error listing resources: conversion webhook for example.io/v1, Kind=Seal failed`,
			"=> bring back the conversion webhook of CRD seals.example.io...spec.conversion"),
		"a stricter schema": plan(`error validating existing CRs against new CRD's schema for "seals.example.io": error validating example.io/v1, Kind=Seal "a/b": updated validation is too restrictive`,
			"=> correct the objects of CRD seals.example.io"),
		"a stored version": plan(`risk of data loss updating "seals.example.io": new CRD removes version v1 that is listed as a stored version on the existing CRD`, "then remove v1 from"),
		"a scoped account": plan(`roles is forbidden: User "system:serviceaccount:shop:installer" cannot create resource`, "=> grant ServiceAccount installer"),
		"an API that is gone": plan(`api-server resource not found installing PodDisruptionBudget a: GroupVersionKind policy/v1beta1, Kind=PodDisruptionBudget not found on the cluster`,
			"=> install what serves PodDisruptionBudget in policy/v1beta1"),
		"a release that a later one skips": {
			objects: []string{ownGroup, following("skippy", "fast", "installedCSV: skippy.v1"), csvOf("skippy.v1", "phase: Failed")},
			want:    []string{"skippy error CSVFailed...a later release, skippy 2.0.0, skips it => to get that one"},
		},
		"one that is only replaced": {
			objects: []string{ownGroup, following("skippy", "stable", "installedCSV: skippy.v1"), csvOf("skippy.v1", "phase: Failed")},
			want:    []string{"skippy error CSVFailed: CSV skippy.v1 has failed => read"},
		},
	}, checked)
}

func TestPodsAreAskedForOnlyWhereTheyCouldExplain(t *testing.T) {
	objects := readManifests(t,
		deployed("a/x.v1", "phase: Succeeded"), deployed("b/x.v1", "phase: Failed"), deployed("b/x.v2", "phase: Installing"), csvOf("c/x.v1", "phase: Failed"))
	if got, want := objects.PodQueries(), []kube.PodQuery{{Namespace: "b", LabelSelector: "app=a"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
