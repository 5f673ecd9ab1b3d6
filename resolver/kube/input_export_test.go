package kube

// GroupCount returns how many OperatorGroups a namespace has.
func GroupCount(o *Objects, namespace string) int { return len(o.store().In(namespace).Groups) }
