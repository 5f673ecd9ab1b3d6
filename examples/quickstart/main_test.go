package main

func Example() {
	main()
	// Output:
	// olm/vendor is down (Unreachable)
	// billing: install ledger.v2.0.0 from channel stable of olm/community
	// monitoring: cannot install gauge: its catalog olm/vendor is unavailable: connection refused; restore that catalog
	// + ledger.v2.0.0
	// + tablestore.v5.1.0, because ledger.v2.0.0 requires Database (db.example.io/v1)
}
