"""Prints what a Python client makes of a URL. Arguments: urllib, requests or httpx; then the URL."""

import sys
import urllib.error
import urllib.request

library, url = sys.argv[1:]
try:
    if library == "urllib":
        response = urllib.request.urlopen(url)
        print(response.status, response.read().decode())
    else:
        response = __import__(library).get(url)
        print(response.status_code, response.text)
except urllib.error.HTTPError as error:
    print(error.code, error.read().decode())
except Exception as error:
    print(repr(error))
