description: A gateway answers 502 with a page of HTML.
fail:
  status: 502
  body: <html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>
examples: [{prompt: hi, fails: 502}]
