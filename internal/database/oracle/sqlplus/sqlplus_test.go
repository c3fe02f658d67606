package sqlplus

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestWaitClasses(t *testing.T) {
	const shares = "WAIT_CLASS TOTAL_WAITS PCT_TIME\n---------- ----------- --------\n"
	for text, want := range map[string]Commits{
		shares + "User I/O 5 70\nCommit 26410809 23.67\n":                                     {true, 26410809, 0.2367, 0},
		shares + "User I/O 5 70\n\n" + shares + "Commit\t26.410.809\t23,67\r\n":               {true, 26410809, 0.2367, 0},
		shares + "User I/O 5 70\n":                                                            {},
		"WAIT_CLASS TOTAL_WAITS TIME_WAITED\n---------- ----------- ----\nCommit 1000 3300\n": {true, 1000, 0, 33 * time.Millisecond},
	} {
		all, err := WaitClasses([]byte(text))
		if err != nil || len(all) != 1 {
			t.Fatalf("%q: %+v, %v", text, all, err)
		}
		if got := all[0]; got.Listed != want.Listed || got.Waits != want.Waits || got.Average != want.Average || int(got.Share*1e4+0.5) != int(want.Share*1e4+0.5) {
			t.Errorf("%q: %+v", text, got)
		}
	}
	if _, err := WaitClasses([]byte(shares + "Commit ###### 23.67\n")); err == nil {
		t.Error("an overflowed column was read")
	}
}

func TestTimesOfCommits(t *testing.T) {
	const rule = "\n---- ----\n"
	for text, want := range map[string]string{
		"WAIT_CLASS TOTAL_WAITS TIME_WAITED_SECS" + rule + "Commit 1000 33.5":                                     "[33.5ms]",
		"WAIT_CLASS TOTAL_WAITS AVERAGE_WAIT TIME_WAITED_MICRO" + rule + "Commit 1000 3.3 33120000":               "[33.12ms]",
		"WAIT_CLASS TOTAL_WAITS TIME_WAITED AVG_WAIT_MS" + rule + "Commit 1000 33 33":                             "cannot be reconciled",
		"WAIT_CLASS TOTAL_WAITS TIME_WAITED" + rule + "Commit 1000 ####":                                          "cannot be read",
		"INST_ID WAIT_CLASS TOTAL_WAITS TIME_WAITED" + rule + "1 User I/O 5 5\n1 Commit 100 20\n2 Commit 100 400": "[2ms 40ms]",
		strings.Repeat("SQL> /\nWAIT_CLASS TOTAL_WAITS TIME_WAITED"+rule+"Commit 100 20\n", 2):                    "[2ms 2ms]",
	} {
		all, err := WaitClasses([]byte(text))
		var averages []time.Duration
		for _, commits := range all {
			averages = append(averages, commits.Average)
		}
		if got := fmt.Sprint(averages, err); !strings.Contains(got, want) {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}

func TestRedoBlockSize(t *testing.T) {
	for text, want := range map[string]string{
		"SQL> select 1\n\nLOG_BLOCK_SIZE\n--------------\n   512\n\n1 row selected.\n": "512 B",
		"GROUP#  BLOCKSIZE\n------ ----------\n 1 4096\n 2 1,024\n":                    "1 KiB",
		"LOG_BLOCK_SIZE\n--------------\n   51":                                        "512, 1024 or 4096",
		"LOG_BLOCK_SIZE\n--------------\n":                                             "cut short",
		"BLOCKSIZE\n----\n512\nSQL> /\nBLOCKSIZE\n----\n4096\n":                        "two queries",
		"the blocksize is 512\n":                                                       "0 B",
	} {
		size, err := RedoBlockSize([]byte(text))
		if err == nil && size.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %s, %v", text, size, err)
		}
	}
}
