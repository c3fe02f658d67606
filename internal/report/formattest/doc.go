// Package formattest tests the reports on many hosts as their readers get
// them. It stands apart so that package report's tests need no browser library.
package formattest
