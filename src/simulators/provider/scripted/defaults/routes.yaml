description: What the provider answers on the routes that need no model, unless a scenario scripts them.
routes:
  # Moderation: nothing is flagged. A list of texts gets a result each, and a list of parts gets one.
  - path: /v1/moderations
    when: {body: {input: null}}
    fail: {status: 400, code: missing_required_parameter, message: "Missing required parameter: 'input'."}
  - path: /v1/moderations
    headers: &json {content-type: application/json}
    text: |-
      {%- set names = ["harassment", "harassment/threatening", "hate", "hate/threatening", "illicit",
        "illicit/violent", "self-harm", "self-harm/instructions", "self-harm/intent", "sexual", "sexual/minors",
        "violence", "violence/graphic"] -%}
      {%- set result = {"flagged": false, "categories": {}.fromkeys(names, false),
        "category_scores": {}.fromkeys(names, 0.0), "category_applied_input_types": {}.fromkeys(names, ["text"])} -%}
      {%- set count = body.input | length if body.input is not string and body.input | first is string else 1 -%}
      {{ {"id": "modr-sim", "model": body.model | default("omni-moderation-latest"), "results": [result] * count} }}

  # Transcription and translation: the same sentence, whatever the audio.
  - path: &heard {regex: ".*/audio/(transcriptions|translations)"}
    when: {body: {file: null}}
    fail: {status: 400, code: missing_required_parameter, message: "Missing required parameter: 'file'."}
  - path: /v1/audio/transcriptions
    when: {body: {stream: true}}
    headers: &events {content-type: text/event-stream}
    text: |+
      data: {"type":"transcript.text.delta","delta":"This is a"}

      data: {"type":"transcript.text.delta","delta":" simulated transcript."}

      data: {"type":"transcript.text.done","text":"This is a simulated transcript."}

      data: [DONE]

  - path: *heard
    when: {body: {response_format: text}}
    text: "This is a simulated transcript.\n"
  - path: *heard
    when: {body: {response_format: srt}}
    text: "1\n00:00:00,000 --> 00:00:02,000\nThis is a simulated transcript.\n\n"
  - path: *heard
    when: {body: {response_format: vtt}}
    text: "WEBVTT\n\n00:00:00.000 --> 00:00:02.000\nThis is a simulated transcript.\n\n"
  - path: /v1/audio/transcriptions
    when: {body: {response_format: diarized_json}}
    json:
      task: transcribe
      duration: 2.0
      text: &sentence This is a simulated transcript.
      segments: [{type: transcript.text.segment, id: seg_0, speaker: A, start: 0.0, end: 2.0, text: *sentence}]
  - path: *heard
    when: {body: {response_format: verbose_json}}
    headers: *json
    text: |-
      {%- set text = "This is a simulated transcript." -%}
      {%- set wanted = body.timestamp_granularities | default(["segment"]) -%}
      {"language": "english", "duration": 2.0, "text": "{{ text }}"
      {%- if "segment" in wanted %}, "segments": {{ [{"id": 0, "seek": 0, "start": 0.0, "end": 2.0, "text": text,
        "tokens": [], "temperature": 0.0, "avg_logprob": -0.1, "compression_ratio": 1.0, "no_speech_prob": 0.0}] }}
      {%- endif -%}
      {%- if "word" in wanted %}, "words": [{% for word in text.rstrip(".").split() -%}
        {{ {"word": word, "start": loop.index0 * 2 / 5, "end": loop.index * 2 / 5} }}{{ "" if loop.last else "," }}
      {%- endfor %}]{% endif -%}
      }
  - path: *heard
    json: {text: *sentence}

  # Speech: a tenth of a second of silence, at 24 kHz, in the format that is asked for.
  - path: /v1/audio/speech
    when: {body: {input: null}}
    fail: {status: 400, code: missing_required_parameter, message: "Missing required parameter: 'input'."}
  - path: /v1/audio/speech
    when: {body: {stream_format: sse}}
    fail:
      status: 400
      message: "sim: speech as events has no default answer. Script /v1/audio/speech in the scenario's `routes`."
  - {path: /v1/audio/speech, when: {body: {response_format: null}}, file: silence.mp3}
  - {path: /v1/audio/speech, when: {body: {response_format: mp3}}, file: silence.mp3}
  - {path: /v1/audio/speech, when: {body: {response_format: opus}}, file: silence.opus, headers: {content-type: audio/opus}}
  - {path: /v1/audio/speech, when: {body: {response_format: aac}}, file: silence.aac, headers: {content-type: audio/aac}}
  - {path: /v1/audio/speech, when: {body: {response_format: flac}}, file: silence.flac, headers: {content-type: audio/flac}}
  - {path: /v1/audio/speech, when: {body: {response_format: wav}}, file: silence.wav, headers: {content-type: audio/wav}}
  - {path: /v1/audio/speech, when: {body: {response_format: pcm}}, text: '{{ "\x00" * 4800 }}', headers: {content-type: audio/pcm}}

  # Images: a PNG of one grey pixel, whatever size or format is asked for.
  - path: &drawn {regex: ".*/images/(?P<kind>generation|edit)s"}
    when: {body: {prompt: null}}
    fail: {status: 400, code: missing_required_parameter, message: "Missing required parameter: 'prompt'."}
  - path: *drawn
    when: {body: {stream: true}}
    headers: *events
    text: |+
      event: image_{{ kind }}.completed
      data: {{ {"type": "image_" ~ kind ~ ".completed", "created_at": 1767225600,
        "b64_json": "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNoaGgAAAMEAYFL09IQAAAAAElFTkSuQmCC",
        "background": "opaque", "output_format": "png", "quality": "low", "size": "1x1",
        "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2,
          "input_tokens_details": {"text_tokens": 1, "image_tokens": 0} } } }}

  - path: {regex: ".*/images/(generations|edits|variations)"}
    headers: *json
    text: |-
      {%- set usual = "url" if (body.get("model") or "dall-e-2").startswith("dall-e") else "b64_json" -%}
      {%- set forms = {"url": base_url ~ "/v1/images/sim.png",
        "b64_json": "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNoaGgAAAMEAYFL09IQAAAAAElFTkSuQmCC"} -%}
      {%- set form = body.get("response_format") or usual -%}
      {{ {"created": 1767225600, "data": [{form: forms[form]}] * (body.get("n") or 1)} }}
  - path: /v1/images/sim.png
    headers: {content-type: image/png}
    base64: iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNoaGgAAAMEAYFL09IQAAAAAElFTkSuQmCC

  # What Ollama's clients ask before they chat.
  - {path: /api/version, json: {version: 0.17.0}}
  - {path: /api/ps, json: {models: []}}
  - {path: /api/pull, when: {body: {stream: false}}, json: {status: success}}
  - path: /api/pull
    headers: {content-type: application/x-ndjson}
    text: |
      {"status":"pulling manifest"}
      {"status":"success"}
