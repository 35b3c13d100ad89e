// See calls.c. With a URL, it instead prints what it gets from there.
package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"syscall"
)

func check(name string, err error) {
	var code syscall.Errno
	if errors.As(err, &code) {
		fmt.Println(name, int(code))
		os.Exit(0)
	} else if err != nil {
		panic(err)
	}
}

func main() {
	if len(os.Args) > 1 {
		response, err := http.Get(os.Args[1])
		check("get", err)
		fmt.Println(response.StatusCode)
		return
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	check("socket", err)
	client, err := net.Dial("tcp4", listener.Addr().String())
	check("connect", err)
	server, err := listener.Accept()
	check("accept", err)
	bytes := make([]byte, 8)
	sent, err := client.Write([]byte("12345678"))
	check("sendmsg", err)
	received, err := server.Read(bytes)
	check("recvmsg", err)
	file, err := os.Create("data.txt")
	check("openat", err)
	written, err := file.WriteString("12345678")
	check("write", err)
	check("fsync", file.Sync())
	_, err = file.Seek(0, io.SeekStart)
	check("seek", err)
	got, err := file.Read(bytes)
	check("read", err)
	check("rename", os.Rename("data.txt", "done.txt"))
	fmt.Println("ok", sent, received, written, got)
}
