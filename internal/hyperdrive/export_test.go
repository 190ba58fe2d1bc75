//go:build e2e

package hyperdrive

import "time"

// SetLoanTime bounds the transactions of the pools that open until restore is called.
func (p *Pools) SetLoanTime(d time.Duration) (restore func()) {
	p.loanTime = d
	return func() { p.loanTime = maxLoan }
}
