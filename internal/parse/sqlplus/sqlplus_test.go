package sqlplus

import (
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
		got, err := WaitClasses([]byte(text))
		if err != nil || got.Listed != want.Listed || got.Waits != want.Waits || got.Average != want.Average || int(got.Share*1e4+0.5) != int(want.Share*1e4+0.5) {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
	if _, err := WaitClasses([]byte(shares + "Commit ###### 23.67\n")); err == nil {
		t.Error("an overflowed column was read")
	}
}

func TestRedoBlockSize(t *testing.T) {
	for text, want := range map[string]string{
		"SQL> select 1\n\nLOG_BLOCK_SIZE\n--------------\n   512\n\n1 row selected.\n": "512 B",
		"GROUP#  BLOCKSIZE\n------ ----------\n 1 4096\n 2 1,024\n":                    "1 KiB",
		"LOG_BLOCK_SIZE\n--------------\n   51":                                        "512, 1024 or 4096",
		"LOG_BLOCK_SIZE\n--------------\n":                                             "cut short",
		"the blocksize is 512\n":                                                       "0 B",
	} {
		size, err := RedoBlockSize([]byte(text))
		if err == nil && size.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %s, %v", text, size, err)
		}
	}
}
