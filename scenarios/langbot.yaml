description: LangBot's release gate and runner matrix; a case says what is MISSING when its evidence is.
# Many prompts hold their own expected answer, so each case ends in a rule that keeps it from `as-asked`.
rules:
  # The runner's own request quotes the conversation, so it comes before every rule that reads a prompt.
  - name: summary
    when:
      text: {regex: '(?i)context summarization assistant|conversation to summarize|<previous-summary>'}
    say: >-
      Keep these: {{ text | findall('qa_[a-z_]*compaction_sentinel_[0-9]+|[A-Z_]+_GOAL') | unique | join(', ')
      or 'nothing' }}

  # Failures, by the model's name.
  - {name: fail-before-commit, when: {model: qa-down}, fail: 503}
  - name: fail-after-commit
    when: {model: qa-breaks}
    say: This answer breaks off before its end.
    fail: {after: 3}
  - name: unauthorised
    when: {model: qa-forbidden}
    unexpected: the pipeline may not use this model

  - name: effective-prompt
    when: {user: qa-effective-prompt, system: PROMPT_PREPROCESS_OK, not: {system: qa-fallback-prompt}}
    say: PROMPT_PREPROCESS_OK
  - {name: effective-prompt-missing, when: {user: qa-effective-prompt}, say: PROMPT_PREPROCESS_MISSING}

  # The follow-up is the last user message, and has to come before the first prompt is answered.
  - name: steering
    when:
      user: qa_steering_sentinel_6194
      text: &slept qa-plugin-smoke:sleep:8:steering-e2e-anchor
      not: {text: {regex: 'steering-e2e-anchor\W*STEERING_NO_FOLLOWUP'}}
    say: qa_steering_sentinel_6194
  - {name: steering-no-follow-up, when: {result: *slept}, say: STEERING_NO_FOLLOWUP}
  - name: steering-call
    when: {user: qa_plugin_sleep, step: 1, offers: qa_plugin_sleep}
    call: {name: qa_plugin_sleep, args: {seconds: 8, text: steering-e2e-anchor}}
  - name: steering-missing
    when: {user: {regex: qa_plugin_sleep|qa_steering_sentinel_6194}}
    say: STEERING_MISSING

  - name: recall-from-summary
    when:
      user: &recall {regex: '(?i)测试暗号是什么|original sentinel|first[^.]*sentinel'}
      text: {regex: '<conversation_summary>((?!</conversation_summary>).)*qa_compaction_sentinel_7391'}
    say: qa_compaction_sentinel_7391
  - name: recall-from-history
    when: {user: *recall, text: qa_compaction_sentinel_7391}
    say: qa_compaction_sentinel_7391
  - {name: recall-missing, when: {user: *recall}, say: COMPACTION_SENTINEL_MISSING}

  - name: loop-limit
    when: {user: {regex: LOOP_LIMIT|loop-limit-repeat-local-agent}, offers: qa_plugin_echo}
    call: {name: qa_plugin_echo, args: {text: loop-limit-repeat-local-agent}}

  - name: tool-error-call
    when: {user: &tool-error {regex: qa_plugin_fail|TOOL_ERROR_RECOVERY}, step: 1, offers: qa_plugin_fail}
    call: {name: qa_plugin_fail, args: {text: tool-error-recovery-local-agent}}
  - name: tool-error
    when: {user: *tool-error, result: {regex: '(?i)\berr:|error:|execution failed:'}}
    say: TOOL_ERROR_RECOVERY_FINAL qa-plugin-smoke forced failure observed
  - {name: tool-error-missing, when: {user: *tool-error}, say: TOOL_ERROR_MISSING}

  # Memory, retrieval and tools together. Later steps go by the result, since compaction may drop the prompt.
  - name: parallel-call
    when: {user: &parallel {regex: PARALLEL_COMBO|parallel-tool-a-local-agent}, step: 1, offers: qa_plugin_echo}
    call:
      - {name: qa_plugin_echo, args: {text: parallel-tool-a-local-agent}}
      - {name: qa_plugin_echo, args: {text: parallel-tool-b-local-agent}}
  - name: parallel
    when:
      result: qa-plugin-smoke:parallel-tool-b-local-agent
      text: [qa_parallel_compaction_sentinel_8142, azalea-cobalt-7421, "qa-plugin-smoke:parallel-tool-a-local-agent"]
    say: >-
      PARALLEL_COMBO_FINAL qa_parallel_compaction_sentinel_8142 azalea-cobalt-7421
      qa-plugin-smoke:parallel-tool-a-local-agent qa-plugin-smoke:parallel-tool-b-local-agent
  - name: parallel-missing
    when: {user: *parallel}
    say: >-
      PARALLEL_COMBO_MISSING
      {{- '_parallel-memory' if 'qa_parallel_compaction_sentinel_8142' not in text }}
      {{- '_rag' if 'azalea-cobalt-7421' not in text }}
      {{- '_tool-a' if 'qa-plugin-smoke:parallel-tool-a-local-agent' not in results | join }}
      {{- '_tool-b' if 'qa-plugin-smoke:parallel-tool-b-local-agent' not in results | join }}

  - name: multitool-call-a
    when: {user: &multitool {regex: MULTITOOL_COMBO|multi-tool-a-local-agent}, step: 1, offers: qa_plugin_echo}
    call: {name: qa_plugin_echo, args: {text: multi-tool-a-local-agent}}
  - name: multitool-call-b
    when: {result: "qa-plugin-smoke:multi-tool-a-local-agent", offers: qa_plugin_echo}
    call: {name: qa_plugin_echo, args: {text: multi-tool-b-local-agent}}
  - name: multitool
    when:
      result: qa-plugin-smoke:multi-tool-b-local-agent
      text: [qa_multitool_compaction_sentinel_6718, azalea-cobalt-7421, "qa-plugin-smoke:multi-tool-a-local-agent"]
    say: >-
      MULTITOOL_COMBO_FINAL qa_multitool_compaction_sentinel_6718 azalea-cobalt-7421
      qa-plugin-smoke:multi-tool-a-local-agent qa-plugin-smoke:multi-tool-b-local-agent
  - name: multitool-missing
    when: {user: *multitool}
    say: >-
      MULTITOOL_COMBO_MISSING
      {{- '_multi-memory' if 'qa_multitool_compaction_sentinel_6718' not in text }}
      {{- '_rag' if 'azalea-cobalt-7421' not in text }}
      {{- '_tool-a' if 'qa-plugin-smoke:multi-tool-a-local-agent' not in results | join }}
      {{- '_tool-b' if 'qa-plugin-smoke:multi-tool-b-local-agent' not in results | join }}

  - name: combo-call
    when: {user: &combo {regex: COMBO_FINAL|combo-tool-ok-local-agent}, step: 1, offers: qa_plugin_echo}
    call: {name: qa_plugin_echo, args: {text: combo-tool-ok-local-agent}}
  - name: combo
    when:
      result: qa-plugin-smoke:combo-tool-ok-local-agent
      text: [qa_combo_compaction_sentinel_2406, azalea-cobalt-7421]
    say: COMBO_FINAL qa_combo_compaction_sentinel_2406 azalea-cobalt-7421 qa-plugin-smoke:combo-tool-ok-local-agent
  - name: combo-missing
    when: {user: *combo}
    say: >-
      COMBO_MISSING
      {{- '_combo-memory' if 'qa_combo_compaction_sentinel_2406' not in text }}
      {{- '_rag' if 'azalea-cobalt-7421' not in text }}
      {{- '_tool-result' if 'qa-plugin-smoke:combo-tool-ok-local-agent' not in results | join }}

  # One call, and then its result as it came.
  - name: mcp-tool
    when:
      user: [qa_mcp_echo, &input {regex: 'exactly this text:\s*(?P<input>[A-Za-z0-9_:-]+)'}]
      offers: qa_mcp_echo
    steps:
      - call: {name: qa_mcp_echo, args: {text: "{{ input }}"}}
      - say: "{{ result }}"
  - name: plugin-tool
    when: {user: [qa_plugin_echo, *input], offers: qa_plugin_echo}
    steps:
      - call: {name: qa_plugin_echo, args: {text: "{{ input }}"}}
      - say: "{{ result }}"
  - {name: tool-missing, when: {user: {regex: qa_mcp_echo|qa_plugin_echo|LOOP_LIMIT}}, say: TOOL_MISSING}
  - name: any-tool
    when: {user: [{regex: '(?i)call the (?P<tool>[\w-]+) '}, *input]}
    steps:
      - call: {name: "{{ tool }}", args: {text: "{{ input }}"}}
      - say: "{{ result }}"

  - {name: multimodal, when: {user: IMAGE_OK, image: true}, say: IMAGE_OK}
  - name: image-missing
    when: {user: {regex: '(?i)IMAGE_OK|attached an image'}, image: false}
    say: IMAGE_MISSING

  # The matrix's rows that have no prompt in the gate.
  - name: chunks
    when: {user: qa-stream-chunks}
    say: [CHUNK_1, " CHUNK_2", " CHUNK_3"]
    pace: {first: 50ms, chunk: 50ms}
  - {name: streaming, when: {user: qa-stream-flag, body: {stream: true}}, say: STREAM_ON}
  - {name: not-streaming, when: {user: qa-stream-flag}, say: STREAM_OFF}
  - name: think-tags
    when: {user: qa-think-tags}
    say: [<th, ink>THOUGHT_, LEAKED</thi, nk>THINK, _DONE]
  - {name: reasoning, when: {user: qa-reasoning}, think: THOUGHT_LEAKED, say: THINK_DONE}
  - name: extra-arg
    when: {user: {regex: 'qa-extra-arg (?P<field>\w+)'}}
    say: "{% if field in body %}{{ field }}={{ body[field] }}{% else %}EXTRA_ARG_MISSING{% endif %}"
  - name: reranked
    when: {user: qa-rerank, text: azalea-cobalt-7421, not: {text: {regex: qa-decoy.*azalea-cobalt-7421}}}
    say: RERANK_DONE
  - {name: rerank-missing, when: {user: qa-rerank}, say: RERANK_MISSING}

  # The basic and non-streaming cases, the set-up turns of compaction, and the load probes.
  - name: as-asked
    when:
      user:
        regex: >-
          (?i:只回复|reply only|only reply|reply exactly)\s*(?:["“](?P<quoted>[^"”]+)|(?P<word>[A-Z][A-Za-z0-9_-]*))
    say: "{{ quoted if quoted is defined else word }}"

  - {name: rag, when: {text: azalea-cobalt-7421}, say: azalea-cobalt-7421}
  - {name: rag-missing, when: {user: {regex: '(?i)knowledge base'}}, say: RAG_MISSING}

say: No case matches this request.

# LangBot's MCP fixture.
mcp_tools:
  qa_mcp_echo:
    description: Says the text back, after a prefix.
    schema: {properties: {text: {type: string}}, required: [text]}
    returns: qa_mcp_echo:{{ text }}

examples:
  - {prompt: 请只回复 OK, contains: OK}
  - {prompt: Reply only IMAGE_OK if you see the image., contains: IMAGE_MISSING}
  - prompt: "Call qa_mcp_echo with exactly this text: ping"
    tools: {qa_mcp_echo: "qa_mcp_echo:ping"}
    calls: qa_mcp_echo
    contains: qa_mcp_echo:ping
  - {prompt: LOOP_LIMIT, calls: [qa_plugin_echo, qa_plugin_echo, qa_plugin_echo]}
  - {prompt: hi, model: qa-down, fails: 503}
