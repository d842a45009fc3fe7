# Generated from src/sitefold/events.py by scripts/make_openapi.py. Do not edit.
openapi: 3.1.0
info:
  title: Sitefold events
  version: '1'
  description: The events of a crawl. `crawler --events` writes each as a line of JSON, and the library hands it to `on_event`
    as the type of the same name in `sitefold.events`. A field that has its default is left out. Later releases may add events,
    fields and reasons. `x-handler` names the function that handles an event, on one machine and in the fleet. In the fleet,
    a QueueUrl crosses SQS as a CrawlJob, and a Fetched as a ParseJob. There is no HTTP interface, so this document holds
    only schemas.
components:
  schemas:
    Event:
      title: Event
      description: Something that happened to one URL. As JSON, `event` holds the name of its type.
      oneOf:
      - $ref: '#/components/schemas/QueueUrl'
      - $ref: '#/components/schemas/CrawlPage'
      - $ref: '#/components/schemas/Fetched'
      - $ref: '#/components/schemas/Unchanged'
      - $ref: '#/components/schemas/ExtractLinks'
      - $ref: '#/components/schemas/SavePage'
      - $ref: '#/components/schemas/Moved'
      - $ref: '#/components/schemas/Skipped'
      - $ref: '#/components/schemas/Failed'
      - $ref: '#/components/schemas/Notice'
      discriminator:
        propertyName: event
    QueueUrl:
      title: QueueUrl
      description: A new URL passed the rules and the seen test. `depth` is absent while no link from a start URL leads to
        it.
      type: object
      properties:
        event:
          enum:
          - QueueUrl
        url:
          type: string
        depth:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        referrer:
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - event
      - url
      x-handler: sitefold.pipeline.handlers.fetching.schedule_request
    CrawlPage:
      title: CrawlPage
      description: The URL is requested. The validators of an earlier reply make the request conditional.
      type: object
      properties:
        event:
          enum:
          - CrawlPage
        url:
          type: string
        etag:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        last_modified:
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - event
      - url
      x-handler: sitefold.pipeline.handlers.fetching.fetch_page
    Fetched:
      title: Fetched
      description: A whole body arrived. `size` counts its bytes after decompression.
      type: object
      properties:
        event:
          enum:
          - Fetched
        url:
          type: string
        status:
          type: integer
        mime_type:
          type: string
        size:
          type: integer
      required:
      - event
      - url
      - status
      - mime_type
      - size
      x-handler: sitefold.pipeline.handlers.reading.read_page
    Unchanged:
      title: Unchanged
      description: 'The stored body still holds: the server said so, or sent the same bytes.'
      type: object
      properties:
        event:
          enum:
          - Unchanged
        url:
          type: string
      required:
      - event
      - url
      x-handler: sitefold.pipeline.handlers.reading.reuse_page
    ExtractLinks:
      title: ExtractLinks
      description: The distinct, normalised links of a page, on their way to the rules.
      type: object
      properties:
        event:
          enum:
          - ExtractLinks
        url:
          type: string
        links:
          type: array
          items:
            type: string
      required:
      - event
      - url
      - links
      x-handler: sitefold.pipeline.handlers.following.follow_links
    SavePage:
      title: SavePage
      description: A page is saved. Listeners hear it once the file is written, and again if the final pass improves the file.
      type: object
      properties:
        event:
          enum:
          - SavePage
        url:
          type: string
        title:
          type: string
        file:
          type: string
      required:
      - event
      - url
      - title
      - file
      x-handler: sitefold.pipeline.handlers.reading.save_page
    Moved:
      title: Moved
      description: A redirect or a meta refresh leads to `to`, which passes the rules like any link.
      type: object
      properties:
        event:
          enum:
          - Moved
        url:
          type: string
        to:
          type: string
        status:
          type: integer
        permanent:
          type: boolean
      required:
      - event
      - url
      - to
      - status
      - permanent
      x-handler: sitefold.pipeline.handlers.following.follow_redirect
    Skipped:
      title: Skipped
      description: The URL gives no page, by a rule or because of what it is.
      type: object
      properties:
        event:
          enum:
          - Skipped
        url:
          type: string
        reason:
          $ref: '#/components/schemas/Reason'
        detail:
          type: string
          default: ''
      required:
      - event
      - url
      - reason
      x-handler: sitefold.pipeline.handlers.following.end_url
    Reason:
      title: Reason
      description: Why a URL has its outcome. Later releases may add reasons.
      enum:
      - bad-reply
      - changes-site
      - conversion-failed
      - conversion-timeout
      - damaged-document
      - dead-letter
      - dns
      - encrypted-document
      - excluded
      - extension
      - forbidden
      - form
      - gone
      - http-error
      - junk-pattern
      - log-out
      - needs-browser
      - needs-extra
      - noindex
      - not-a-page
      - not-found
      - not-included
      - not-saved
      - out-of-scope
      - outage
      - page-limit
      - permanent-redirect
      - private-address
      - processed
      - processor-failed
      - proxy
      - rate-limited
      - render-failed
      - repeated-segments
      - reset
      - robots
      - robots-unreachable
      - same-content
      - server-error
      - session-id
      - sitemap
      - skip-word
      - soft-404
      - temporary-redirect
      - timeout
      - tls
      - too-deep
      - too-large
      - too-long
      - too-many-links
      - too-many-redirects
      - trap
      - unfinished
      - unreachable
      - url-filter
      - view
    Failed:
      title: Failed
      description: The URL could not be fetched or converted. A `passing` failure is temporary, and worth another try.
      type: object
      properties:
        event:
          enum:
          - Failed
        url:
          type: string
        reason:
          $ref: '#/components/schemas/Reason'
        detail:
          type: string
          default: ''
        status:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        passing:
          type: boolean
          default: false
      required:
      - event
      - url
      - reason
      x-handler: sitefold.pipeline.handlers.following.end_url
    Notice:
      title: Notice
      description: A warning about the crawl, such as an unreachable sitemap. It changes no outcome.
      type: object
      properties:
        event:
          enum:
          - Notice
        url:
          type: string
        message:
          type: string
      required:
      - event
      - url
      - message
    CrawlJob:
      title: CrawlJob
      description: 'A QueueUrl: fetch this URL, if its record is still queued.'
      type: object
      properties:
        job:
          enum:
          - CrawlJob
        crawl:
          type: integer
        url:
          type: string
        depth:
          type: integer
        format:
          const: 2
      required:
      - job
      - crawl
      - url
      - depth
      - format
    ParseJob:
      title: ParseJob
      description: 'A Fetched: read the reply and follow what it leads to, if the record is still fetched.'
      type: object
      properties:
        job:
          enum:
          - ParseJob
        crawl:
          type: integer
        url:
          type: string
        depth:
          type: integer
        format:
          const: 2
      required:
      - job
      - crawl
      - url
      - depth
      - format
