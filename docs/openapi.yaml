openapi: 3.1.0
info:
  title: FabricOps API
  version: '1'
paths:
  /api/v1/actions/:
    get:
      operationId: actions_list
      description: Actions that came of drills.
      parameters:
      - in: query
        name: drill
        schema:
          type: integer
      - in: query
        name: owner
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - actions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedFollowUpList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: actions_create
      description: Actions that came of drills.
      tags:
      - actions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FollowUpRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/FollowUpRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/FollowUpRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FollowUp'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/actions/{id}/:
    get:
      operationId: actions_retrieve
      description: Actions that came of drills.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this follow up.
        required: true
      tags:
      - actions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FollowUp'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: actions_partial_update
      description: Actions that came of drills.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this follow up.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - actions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedFollowUpRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedFollowUpRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedFollowUpRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FollowUp'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/actions/{id}/done/:
    post:
      operationId: actions_done_create
      description: Actions that came of drills.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this follow up.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - actions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FollowUp'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/alertmanagers/:
    get:
      operationId: alertmanagers_list
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - alertmanagers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAlertmanagerList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: alertmanagers_create
      description: Plain records, written by `save(actor, instance, values)`.
      tags:
      - alertmanagers
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AlertmanagerRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AlertmanagerRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AlertmanagerRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alertmanager'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/alertmanagers/{id}/:
    get:
      operationId: alertmanagers_retrieve
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this Alertmanager.
        required: true
      tags:
      - alertmanagers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alertmanager'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: alertmanagers_partial_update
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this Alertmanager.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - alertmanagers
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedAlertmanagerRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedAlertmanagerRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedAlertmanagerRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alertmanager'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/alerts/:
    get:
      operationId: alerts_list
      parameters:
      - in: query
        name: ends_at__isnull
        schema:
          type: boolean
      - in: query
        name: name
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - alerts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAlertList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/alerts/{id}/:
    get:
      operationId: alerts_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this alert.
        required: true
      tags:
      - alerts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alert'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/alerts/{id}/end/:
    post:
      operationId: alerts_end_create
      description: Mark as ended one that no Alertmanager here has listed.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this alert.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - alerts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alert'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/alerts/{id}/silence/:
    post:
      operationId: alerts_silence_create
      description: Silence it by all of its labels, in every Alertmanager.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this alert.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - alerts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SilenceRequestRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/SilenceRequestRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SilenceRequestRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Silences'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/alerts/webhook/:
    post:
      operationId: alerts_webhook_create
      description: Alertmanager's webhook receiver. It answers once the alerts are
        stored.
      tags:
      - alerts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AlertNotification'
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AlertReceipt'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/assessments/:
    get:
      operationId: assessments_list
      description: Each fabric's latest ranking of hosts, and its monitoring coverage.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - assessments
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAssessmentList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: assessments_create
      description: Assess a fabric now. It opens and closes cases, and acts on nothing.
      tags:
      - assessments
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AssessRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AssessRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AssessRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Assessment'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/assessments/{id}/:
    get:
      operationId: assessments_retrieve
      description: Each fabric's latest ranking of hosts, and its monitoring coverage.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this assessment.
        required: true
      tags:
      - assessments
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Assessment'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/assessments/{id}/adapters/:
    post:
      operationId: assessments_adapters_create
      description: Say which ports the `unplaced_adapters` are, for all their hosts
        at once.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this assessment.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - assessments
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AdaptersRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AdaptersRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AdaptersRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Assessment'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/baselines/:
    get:
      operationId: baselines_list
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - baselines
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedBriefBaselineList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: baselines_create
      description: Make a baseline from a trace of healthy throughput.
      tags:
      - baselines
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BaselineTraceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/BaselineTraceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/BaselineTraceRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Baseline'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/baselines/{id}/:
    get:
      operationId: baselines_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this baseline.
        required: true
      tags:
      - baselines
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Baseline'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/baselines/{id}/approve/:
    post:
      operationId: baselines_approve_create
      description: By an approver who did not make it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this baseline.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - baselines
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Baseline'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/baselines/{id}/compare/:
    get:
      operationId: baselines_compare_retrieve
      description: Judge tool outputs by this baseline, and by each other.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this baseline.
        required: true
      - in: query
        name: outputs
        schema:
          type: array
          items:
            type: integer
        required: true
      tags:
      - baselines
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/baselines/{id}/compare-trace/:
    post:
      operationId: baselines_compare_trace_create
      description: Judge a trace by this baseline. Nothing is stored.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this baseline.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - baselines
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TraceWindowRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TraceWindowRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TraceWindowRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/baselines/{id}/compare-window/:
    post:
      operationId: baselines_compare_window_create
      description: Judge some hours of Prometheus by this baseline. Nothing is stored.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this baseline.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - baselines
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WindowRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/WindowRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/WindowRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/baselines/{id}/retire/:
    post:
      operationId: baselines_retire_create
      description: It judges nothing any more, and the gate holds a plan that names
        it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this baseline.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - baselines
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Baseline'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/baselines/from-outputs/:
    post:
      operationId: baselines_from_outputs_create
      description: Make a baseline from healthy benchmarks or training logs.
      tags:
      - baselines
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BaselineOutputsRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/BaselineOutputsRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/BaselineOutputsRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Baseline'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/baselines/from-query/:
    post:
      operationId: baselines_from_query_create
      description: Make a baseline from some hours of a Prometheus query.
      tags:
      - baselines
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BaselineQueryRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/BaselineQueryRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/BaselineQueryRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Baseline'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/bundles/:
    get:
      operationId: bundles_list
      description: The editions that are kept. `changes/{id}/bundle/` gives the files.
      parameters:
      - in: query
        name: change
        schema:
          type: integer
      - in: query
        name: digest
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - bundles
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedBundleList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/bundles/{id}/:
    get:
      operationId: bundles_retrieve
      description: The editions that are kept. `changes/{id}/bundle/` gives the files.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this bundle.
        required: true
      tags:
      - bundles
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bundle'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/calendar/:
    get:
      operationId: calendar_retrieve
      description: Windows, freezes and the lowest capacity over time.
      parameters:
      - in: query
        name: days
        schema:
          type: integer
          maximum: 400
          minimum: 1
          default: 31
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: start
        schema:
          type: string
          format: date-time
        description: Now, if absent.
      tags:
      - calendar
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CalendarSpan'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/cases/:
    get:
      operationId: cases_list
      description: What is wrong, the evidence, and the recommendation.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: kind
        schema:
          type: string
      - in: query
        name: open
        schema:
          type: boolean
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: recommendation
        schema:
          type: string
          x-spec-enum-id: f9b65cd538ec5929
          enum:
          - cordon
          - investigate
          - mend-host
          - mend-subnet-manager
          - observe
          - reboot
          - replace-cable
          - replace-host
          - restart-exporter
        description: |-
          * `mend-subnet-manager` - Bring back exactly one master
          * `cordon` - Cordon, and notify the network and GPU owners
          * `reboot` - Reboot, with written approval
          * `replace-host` - Replace the adapter or the host, with written approval
          * `replace-cable` - Replace the cable or optic, with written approval
          * `mend-host` - Mend the host's settings
          * `restart-exporter` - Restore monitoring; do not cordon
          * `investigate` - Investigate
          * `observe` - Observe
      - in: query
        name: simulated
        schema:
          type: boolean
      tags:
      - cases
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedCaseList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/cases/{id}/:
    get:
      operationId: cases_retrieve
      description: What is wrong, the evidence, and the recommendation.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this case.
        required: true
      tags:
      - cases
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/cases/{id}/dismiss/:
    post:
      operationId: cases_dismiss_create
      description: Close it. It comes back only if it gets more urgent, or ends and
        happens again.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this case.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - cases
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/cases/{id}/raise/:
    post:
      operationId: cases_raise_create
      description: Draft the matching change; `change` in the answer is its id.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this case.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - cases
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RemedyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RemedyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RemedyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/cases/{id}/reopen/:
    post:
      operationId: cases_reopen_create
      description: Take a dismissal back.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this case.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - cases
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/:
    get:
      operationId: changes_list
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: query
        name: day
        schema:
          type: string
          format: date
        description: Window on
      - in: query
        name: external_id
        schema:
          type: string
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: kind
        schema:
          type: string
          x-spec-enum-id: d91875b73d39f959
          enum:
          - emergency
          - normal
          - standard
        description: |-
          * `normal` - Normal
          * `emergency` - Emergency
          * `standard` - Standard
      - in: query
        name: outcome
        schema:
          type: string
          x-spec-enum-id: 58640233470a3680
          enum:
          - failure
          - partial
          - rolled-back
          - success
          - unproved
        description: |-
          * `success` - Success
          * `unproved` - Done, but not proved
          * `partial` - Partial success
          * `rolled-back` - Rolled Back
          * `failure` - Failure
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Title
      - in: query
        name: risk
        schema:
          type: string
          x-spec-enum-id: 3cd2babd9a875ec3
          enum:
          - high
          - low
          - medium
        description: |-
          * `low` - Low
          * `medium` - Medium
          * `high` - High
      - in: query
        name: state
        schema:
          type: string
          x-spec-enum-id: f4bb47940af5ba42
          enum:
          - approved
          - cancelled
          - changes-requested
          - closed
          - draft
          - rejected
          - review
          - running
          - submitted
        description: |-
          * `draft` - draft
          * `submitted` - submitted
          * `approved` - approved
          * `changes-requested` - changes-requested
          * `rejected` - rejected
          * `cancelled` - cancelled
          * `running` - running
          * `review` - review
          * `closed` - closed
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedChangeList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: changes_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: header
        name: Prefer
        schema:
          type: string
        description: '`respond-async` leaves long work to a worker. Then ask again.'
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChangeRequest'
            examples:
              ARehearsalOfAFirmwareUpdate:
                value:
                  fabric: 1
                  title: Update the spines' firmware
                  change_class: firmware
                  targets:
                  - spine*
                  hypothesis: Throughput stays above 70% of the baseline.
                  prechecks: No incident is open.
                  success_measures: Each spine runs the new version.
                  abort_below: 0.6
                  rollback_steps: Boot the old image.
                  rollback_owner: admin
                  decision_owner: admin
                  window_start: '2030-01-12T22:00:00Z'
                  window_end: '2030-01-13T04:00:00Z'
                summary: A rehearsal of a firmware update
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ChangeRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ChangeRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/:
    get:
      operationId: changes_retrieve
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: changes_partial_update
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedChangeRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedChangeRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedChangeRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/approve/:
    post:
      operationId: changes_approve_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ApprovalRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ApprovalRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ApprovalRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/bundle/:
    get:
      operationId: changes_bundle_retrieve
      description: The evidence bundle, with its digest in the `Bundle-Digest` header.
      parameters:
      - in: query
        name: edition
        schema:
          type: integer
          maximum: 2147483647
          minimum: 1
        description: Else the newest.
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/zip:
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/cancel/:
    post:
      operationId: changes_cancel_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/capture/:
    post:
      operationId: changes_capture_create
      description: A capture, or ibqueryerrors' output, from before the first action
        of real maintenance or after its run.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UploadRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/UploadRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/close/:
    post:
      operationId: changes_close_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CloseRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/CloseRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CloseRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/comment/:
    post:
      operationId: changes_comment_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CommentRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/CommentRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CommentRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/consent/:
    post:
      operationId: changes_consent_create
      description: Agree to the end of a job that you own, or as an approver to an
        action that cannot be undone.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConsentRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ConsentRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ConsentRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/dry-run/:
    get:
      operationId: changes_dry_run_retrieve
      description: Every step, and every command that it would send. Nothing is touched.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DryRun'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/gate/:
    get:
      operationId: changes_gate_retrieve
      description: May the work be done at this moment? The same answer as `fabricops
        gate`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - in: query
        name: wave
        schema:
          type: integer
        description: Judge only this wave, as just before it goes.
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/override/:
    post:
      operationId: changes_override_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GrantOverrideRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/GrantOverrideRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/GrantOverrideRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/post-review/:
    post:
      operationId: changes_post_review_create
      description: Review an emergency change, or one whose template gave its consents,
        after it has run.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CommentRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/CommentRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CommentRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/read-versions/:
    post:
      operationId: changes_read_versions_create
      description: Ask the plan's connector what each target runs, and plan again.
        Other waves void the approvals.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/readiness/:
    get:
      operationId: changes_readiness_retrieve
      description: What stands between the change and its next move.
      parameters:
      - in: header
        name: Prefer
        schema:
          type: string
        description: '`respond-async` leaves long work to a worker. Then ask again.'
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Standing'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/recur/:
    post:
      operationId: changes_recur_create
      description: Have it planned and submitted again and again. Each occurrence
        needs its own approval.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RecurrenceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RecurrenceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RecurrenceRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/rehearse/:
    post:
      operationId: changes_rehearse_create
      description: Start a simulated copy of a real plan, with no approval. Its `run`
        is null if the gate did not say go.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/reject/:
    post:
      operationId: changes_reject_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CommentRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/CommentRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CommentRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/replan/:
    post:
      operationId: changes_replan_create
      description: Plan the waves again for the fabric as it is now. Other waves void
        the approvals.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/report/:
    get:
      operationId: changes_report_retrieve
      description: 'The bundle''s report: one file, to read offline or to print.'
      parameters:
      - in: query
        name: edition
        schema:
          type: integer
          maximum: 2147483647
          minimum: 1
        description: Else the newest.
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/html:
              schema:
                type: string
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/request-changes/:
    post:
      operationId: changes_request_changes_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CommentRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/CommentRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CommentRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/start/:
    post:
      operationId: changes_start_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/submit/:
    post:
      operationId: changes_submit_create
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/{id}/versions/:
    get:
      operationId: changes_versions_list
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this change.
        required: true
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPlanVersionList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/by-ticket/{ticket}/:
    get:
      operationId: changes_by_ticket_retrieve
      description: The newest change whose `external_id` is this ticket.
      parameters:
      - in: path
        name: ticket
        schema:
          type: string
        description: Such as CHG0030001.
        required: true
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    put:
      operationId: changes_by_ticket_upsert
      description: Create the ticket's change, or set the given fields of its newest
        one.
      parameters:
      - in: path
        name: ticket
        schema:
          type: string
        description: Such as CHG0030001.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - changes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedChangeRequest'
            examples:
              ARehearsalOfAFirmwareUpdate:
                value:
                  fabric: 1
                  title: Update the spines' firmware
                  change_class: firmware
                  targets:
                  - spine*
                  hypothesis: Throughput stays above 70% of the baseline.
                  prechecks: No incident is open.
                  success_measures: Each spine runs the new version.
                  abort_below: 0.6
                  rollback_steps: Boot the old image.
                  rollback_owner: admin
                  decision_owner: admin
                  window_start: '2030-01-12T22:00:00Z'
                  window_end: '2030-01-13T04:00:00Z'
                summary: A rehearsal of a firmware update
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedChangeRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedChangeRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/changes/inbox/:
    get:
      operationId: changes_inbox_list
      description: The changes that wait for the caller's review or consent, and their
        own that can no longer start.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedChangeList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/channels/:
    get:
      operationId: channels_list
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - channels
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedChannelList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: channels_create
      description: Plain records that `remove(actor, instance)` also deletes.
      tags:
      - channels
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChannelRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ChannelRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ChannelRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Channel'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/channels/{id}/:
    get:
      operationId: channels_retrieve
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this channel.
        required: true
      tags:
      - channels
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Channel'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: channels_partial_update
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this channel.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - channels
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedChannelRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedChannelRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedChannelRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Channel'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: channels_destroy
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this channel.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - channels
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connections/:
    get:
      operationId: connections_list
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: query
        name: kind
        schema:
          type: string
          x-spec-enum-id: 947bef6d2d1fad06
          enum:
          - jira-cloud
          - jira-data-center
          - servicenow
        description: |-
          * `servicenow` - ServiceNow
          * `jira-cloud` - Jira Cloud
          * `jira-data-center` - Jira Data Center
      - in: query
        name: name
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - connections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedConnectionList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: connections_create
      description: Plain records, written by `save(actor, instance, values)`.
      tags:
      - connections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConnectionRequest'
            examples:
              ServiceNow:
                value:
                  name: servicenow
                  kind: servicenow
                  url: https://servicenow.example.com
                  username: fabricops
                  token_variable: FABRICOPS_TOKEN_SERVICENOW
                  project: Network
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ConnectionRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ConnectionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Connection'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/connections/{id}/:
    get:
      operationId: connections_retrieve
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connection.
        required: true
      tags:
      - connections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Connection'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: connections_partial_update
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connection.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - connections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedConnectionRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedConnectionRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedConnectionRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Connection'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connections/{id}/callback/:
    post:
      operationId: connections_callback_create
      description: |-
        For the ticket system: read this ticket now.

        It takes no token, but the connection's callback secret: as `X-Hub-Signature`, or as `Authorization: Bearer`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - connections
      requestBody:
        content:
          application/json:
            schema:
              type: object
      responses:
        '202':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connectors/:
    get:
      operationId: connectors_list
      description: Drivers with their settings. A value that reads `(hidden)` is kept
        when it is sent back so.
      parameters:
      - in: query
        name: driver
        schema:
          type: string
      - in: query
        name: name
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - connectors
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedConnectorList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: connectors_create
      description: Drivers with their settings. A value that reads `(hidden)` is kept
        when it is sent back so.
      tags:
      - connectors
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConnectorRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ConnectorRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ConnectorRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Connector'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/connectors/{id}/:
    get:
      operationId: connectors_retrieve
      description: Drivers with their settings. A value that reads `(hidden)` is kept
        when it is sent back so.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connector.
        required: true
      tags:
      - connectors
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Connector'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: connectors_partial_update
      description: Drivers with their settings. A value that reads `(hidden)` is kept
        when it is sent back so.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connector.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - connectors
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedConnectorRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedConnectorRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedConnectorRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Connector'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connectors/{id}/read-jobs/:
    post:
      operationId: connectors_read_jobs_create
      description: Read a scheduler's job list now. `jobs_read_at` or `jobs_error`
        then tells how it went.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connector.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - connectors
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Connector'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connectors/{id}/test/:
    post:
      operationId: connectors_test_create
      description: Read through the connector, and change nothing. Look at `test_results`
        once `is_being_tested` is false.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connector.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - connectors
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Connector'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/dashboards/counters/:
    get:
      operationId: dashboards_counters_retrieve
      description: The live counters of a device's ports, or of both ends of a link.
      parameters:
      - in: query
        name: device
        schema:
          type: string
          minLength: 1
          default: ''
      - in: query
        name: fabric
        schema:
          type: integer
        required: true
      - in: query
        name: link
        schema:
          type: string
          minLength: 1
          default: ''
        description: link:DEVICE:PORT
      tags:
      - dashboards
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CounterTable'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/dashboards/device/:
    get:
      operationId: dashboards_device_retrieve
      description: A host or a switch, with its jobs, cases and faults.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
        required: true
      - in: query
        name: name
        schema:
          type: string
          minLength: 1
        description: A device's name, or link:DEVICE:PORT.
        required: true
      tags:
      - dashboards
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeviceView'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/dashboards/fabric/:
    get:
      operationId: dashboards_fabric_retrieve
      description: Capacity now, and the work, faults, cases and jobs on a fabric
        or in a pod.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
        required: true
      - in: query
        name: pod
        schema:
          type: string
          minLength: 1
          default: ''
      tags:
      - dashboards
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FabricDashboard'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/dashboards/fleet/:
    get:
      operationId: dashboards_fleet_retrieve
      description: Each fabric's worst failure and drill coverage, every SLO, and
        how changes have ended.
      tags:
      - dashboards
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FleetDashboard'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/dashboards/link/:
    get:
      operationId: dashboards_link_retrieve
      description: 'A cable: both ends, what shares it, and its cases and faults.'
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
        required: true
      - in: query
        name: name
        schema:
          type: string
          minLength: 1
        description: A device's name, or link:DEVICE:PORT.
        required: true
      tags:
      - dashboards
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LinkView'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/dashboards/panel/:
    get:
      operationId: dashboards_panel_retrieve
      description: One live panel. Where Prometheus gives nothing, the answer is still
        200, and `problem` says why.
      parameters:
      - in: query
        name: device
        schema:
          type: string
          minLength: 1
          default: ''
        description: For gpu-activity, in place of a job.
      - in: query
        name: fabric
        schema:
          type: integer
        required: true
      - in: query
        name: job
        schema:
          type: integer
      - in: query
        name: name
        schema:
          enum:
          - ecn
          - pfc
          - transmit-wait
          - buffer
          - drops
          - symbol-errors
          - receive-errors
          - stuck
          - recoveries
          - link-downs
          - sequence-errors
          - timeouts
          - traffic
          - mfu
          - bus-bandwidth
          - step-time
          - gpu-activity
          type: string
          x-spec-enum-id: 3a8d12b6b6f1b266
          minLength: 1
        description: |-
          * `ecn` - ecn
          * `pfc` - pfc
          * `transmit-wait` - transmit-wait
          * `buffer` - buffer
          * `drops` - drops
          * `symbol-errors` - symbol-errors
          * `receive-errors` - receive-errors
          * `stuck` - stuck
          * `recoveries` - recoveries
          * `link-downs` - link-downs
          * `sequence-errors` - sequence-errors
          * `timeouts` - timeouts
          * `traffic` - traffic
          * `mfu` - mfu
          * `bus-bandwidth` - bus-bandwidth
          * `step-time` - step-time
          * `gpu-activity` - gpu-activity
        required: true
      - in: query
        name: pod
        schema:
          type: string
          minLength: 1
          default: ''
      tags:
      - dashboards
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Panel'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/deliveries/:
    get:
      operationId: deliveries_list
      description: The log of webhooks, chat messages and e-mails, newest first.
      parameters:
      - in: query
        name: channel
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: state
        schema:
          type: string
          x-spec-enum-id: 99733768b07b9048
          enum:
          - delivered
          - failed
          - pending
        description: |-
          * `pending` - Pending
          * `delivered` - Delivered
          * `failed` - Failed
      - in: query
        name: webhook
        schema:
          type: integer
      tags:
      - deliveries
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDeliveryList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/deliveries/{id}/:
    get:
      operationId: deliveries_retrieve
      description: The log of webhooks, chat messages and e-mails, newest first.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this delivery.
        required: true
      tags:
      - deliveries
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/deliveries/{id}/replay/:
    post:
      operationId: deliveries_replay_create
      description: Send it again, with the same `webhook-id`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this delivery.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - deliveries
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/designer/compare/:
    get:
      operationId: designer_compare_retrieve
      description: What designs take to build, and what they lose to one failure.
      parameters:
      - in: query
        name: core_oversubscription
        schema:
          type: string
          minLength: 1
          default: '1:1'
      - in: query
        name: dual_tor
        schema:
          type: boolean
          default: false
      - in: query
        name: floor
        schema:
          type: number
          format: double
          maximum: 1
          minimum: 0
          default: 0.75
      - in: query
        name: gbps
        schema:
          type: number
          format: double
      - in: query
        name: gpus_per_node
        schema:
          type: integer
      - in: query
        name: kind
        schema:
          enum:
          - leaf-spine
          - fat-tree
          - rail-optimised
          type: string
          x-spec-enum-id: c31f1e27f329b10a
          minLength: 1
        description: |-
          * `leaf-spine` - leaf-spine
          * `fat-tree` - fat-tree
          * `rail-optimised` - rail-optimised
        required: true
      - in: query
        name: nodes
        schema:
          type: integer
        required: true
      - in: query
        name: nodes_per_pod
        schema:
          type: integer
      - in: query
        name: nodes_per_rack
        schema:
          type: integer
      - in: query
        name: oversubscription
        schema:
          type: array
          items:
            type: string
            minLength: 1
        description: Such as 2:1. Repeat it to compare; absent means 1:1.
      - in: query
        name: radix
        schema:
          type: integer
      - in: query
        name: routing
        schema:
          enum:
          - ecmp
          - adaptive
          - static
          type: string
          x-spec-enum-id: 7dbc676a404665d0
          minLength: 1
        description: |-
          * `ecmp` - ecmp
          * `adaptive` - adaptive
          * `static` - static
      tags:
      - designer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DesignComparison'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/designer/generate/:
    post:
      operationId: designer_generate_create
      description: Save a design as a new fabric.
      tags:
      - designer
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/GenerateRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/GenerateRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Revision'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/drills/:
    get:
      operationId: drills_list
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
        description: Fabric
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Title
      - in: query
        name: verdict
        schema:
          type: string
          x-spec-enum-id: 05305c60c39ea629
          enum:
          - aborted
          - awaiting-trace
          - failed
          - inconclusive
          - passed
        description: |-
          * `passed` - Passed
          * `failed` - Failed
          * `aborted` - Aborted
          * `inconclusive` - Inconclusive
          * `awaiting-trace` - Awaiting Trace
      tags:
      - drills
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDrillList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: drills_create
      tags:
      - drills
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DrillPlanRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/DrillPlanRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/DrillPlanRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Drill'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/drills/{id}/:
    get:
      operationId: drills_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique value identifying this drill.
        required: true
      tags:
      - drills
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DrillReport'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/drills/{id}/review/:
    post:
      operationId: drills_review_create
      description: It replaces the findings. Send the drill's `ETag` as `If-Match`,
        so as not to replace any unread.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique value identifying this drill.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - drills
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DrillReviewRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/DrillReviewRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/DrillReviewRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DrillReport'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/drills/{id}/samples/:
    get:
      operationId: drills_samples_retrieve
      description: The raw samples that the verdict rests on.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique value identifying this drill.
        required: true
      tags:
      - drills
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RawSamples'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/drills/{id}/trace/:
    post:
      operationId: drills_trace_create
      description: Judge a real drill on an uploaded trace.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique value identifying this drill.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - drills
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DrillTraceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/DrillTraceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/DrillTraceRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DrillReport'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/:
    get:
      operationId: events_list
      description: The audit log, oldest first.
      parameters:
      - in: query
        name: action
        schema:
          type: string
        description: Action
      - in: query
        name: actor
        schema:
          type: string
        description: Who
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Text
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: From
      - in: query
        name: subject_id
        schema:
          type: integer
      - in: query
        name: subject_type
        schema:
          type: string
      - in: query
        name: until
        schema:
          type: string
          format: date-time
        description: Before
      tags:
      - events
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEventList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/{id}/:
    get:
      operationId: events_retrieve
      description: The audit log, oldest first.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this event.
        required: true
      tags:
      - events
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Event'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/check/:
    get:
      operationId: events_check_retrieve
      description: Recompute the whole hash chain, as `fabricops checkaudit` does.
      tags:
      - events
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChainCheck'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/feed/:
    get:
      operationId: events_feed_retrieve
      description: Every event once, in the order of the hash chain. A poller resumes
        from `cursor` and misses none.
      parameters:
      - in: query
        name: after
        schema:
          type: integer
          maximum: 4611686018427387904
          minimum: 0
          format: int64
          default: 0
        description: The last `cursor`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 100
      tags:
      - events
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feed'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/export/:
    get:
      operationId: export_retrieve
      description: Every change of a period, with its bundle.
      parameters:
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        required: true
      - in: query
        name: until
        schema:
          type: string
          format: date-time
        description: The first moment that is left out.
        required: true
      tags:
      - export
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/zip:
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/:
    get:
      operationId: fabrics_list
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: query
        name: archived
        schema:
          type: boolean
          default: false
        description: List the archived fabrics, and not those in use.
      - in: query
        name: name
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedFabricList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: fabrics_create
      description: Import a file, or one for each plane, as a new fabric. It is stored
        at once.
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ImportRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ImportRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ImportRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fabric'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/fabrics/{fabric}/may-i/:
    get:
      operationId: fabrics_may_i_retrieve
      description: May these be taken out together, now? The gate's answer, less the
        checks of a plan's own paperwork.
      parameters:
      - in: header
        name: Prefer
        schema:
          type: string
        description: '`respond-async` leaves long work to a worker. Then ask again.'
      - in: query
        name: empty_hosts
        schema:
          type: boolean
          default: false
        description: Hosts that would be cut off or lose a port are emptied first.
      - in: path
        name: fabric
        schema:
          type: string
        description: Its name, or its id.
        required: true
      - in: query
        name: for
        schema:
          type: string
          minLength: 1
          default: 2h
        description: How long they would be out.
      - in: query
        name: targets
        schema:
          type: array
          items:
            type: string
            minLength: 1
        description: Names or patterns. They go out together.
        required: true
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MayI'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{fabric}/optic/:
    get:
      operationId: fabrics_optic_retrieve
      description: Which cable is this port's, what shares its optic, may it go out
        now, and under which template?
      parameters:
      - in: query
        name: duration
        schema:
          type: string
          minLength: 1
          default: 12h
        description: How long it may stay out.
      - in: path
        name: fabric
        schema:
          type: string
        description: Its name, or its id.
        required: true
      - in: query
        name: port
        schema:
          type: string
          minLength: 1
        description: DEVICE:PORT, or the text of an alert that names one port.
        required: true
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpticAnswer'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{fabric}/push/:
    post:
      operationId: fabrics_push_create
      description: Send a capture as a live source does. One that is partial, or of
        another fabric, is refused.
      parameters:
      - in: path
        name: fabric
        schema:
          type: string
        description: Its name or id.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FilesRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/FilesRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/FilesRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/:
    get:
      operationId: fabrics_retrieve
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fabric'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: fabrics_partial_update
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedFabricRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedFabricRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedFabricRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fabric'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/aliases/:
    get:
      operationId: fabrics_aliases_retrieve
      description: The aliases and former names of the design's devices.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Names'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: fabrics_aliases_create
      description: Add aliases. They become an overlay.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AliasesRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AliasesRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AliasesRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Added'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/archive/:
    post:
      operationId: fabrics_archive_create
      description: Take it out of use. Its records stay.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fabric'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/capacity-history/:
    get:
      operationId: fabrics_capacity_history_list
      description: Each change of the fabric's state, with its causes and the capacity
        that it left. The newest first.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedCapacityStepList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/confirm/:
    post:
      operationId: fabrics_confirm_create
      description: Record that the topology is still true.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fabric'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/confirm-jobs/:
    post:
      operationId: fabrics_confirm_jobs_create
      description: Record that the job list is complete, even if it is empty.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fabric'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/coverage/:
    get:
      operationId: fabrics_coverage_retrieve
      description: Which kinds of failure are proven, their measured record beside
        the model, and the next drill by risk.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Coverage'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/design/:
    post:
      operationId: fabrics_design_create
      description: Start the design again from a revision's capture. What that and
        the newest both lack is retired.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DesignChoiceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/DesignChoiceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/DesignChoiceRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fabric'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/domains/:
    get:
      operationId: fabrics_domains_list
      description: Every failure domain of the working revision, worst first. Complete
        once its analysis is `done`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - in: query
        name: kind
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
      - in: query
        name: verdict
        schema:
          type: string
          enum:
          - degraded
          - drain-jobs
          - healthy
          - outage
          - unknown
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDomainResultList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/insights/:
    get:
      operationId: fabrics_insights_retrieve
      description: The findings, service risks, maintenance limits and worst pairs
        of the working revision.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InsightReport'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/map/:
    get:
      operationId: fabrics_map_retrieve
      description: The fabric, one pod or one device as the map draws it, with these
        failures on top of the present faults.
      parameters:
      - in: query
        name: device
        schema:
          type: string
          minLength: 1
          default: ''
          maxLength: 600
        description: A switch or a host, for the device level.
      - in: query
        name: fail
        schema:
          type: array
          items:
            type: string
            minLength: 1
        description: Names or patterns.
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - in: query
        name: pod
        schema:
          type: string
          minLength: 1
          default: ''
          maxLength: 600
        description: For the pod level.
      - in: query
        name: slow
        schema:
          type: array
          items:
            type: string
            minLength: 1
        description: link:DEVICE:PORT=GBPS
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FabricMap'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/overlays/:
    post:
      operationId: fabrics_overlays_create
      description: Add racks, power and other domains from a partial fabric file or
        an inventory.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OverlayUploadRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/OverlayUploadRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/OverlayUploadRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Revision'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/overlays/preview/:
    post:
      operationId: fabrics_overlays_preview_create
      description: The power chains that an overlay would give, and its names that
        match nothing. Nothing is stored.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OverlayFileRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/OverlayFileRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/OverlayFileRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OverlayPreview'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/placement/:
    get:
      operationId: fabrics_placement_retrieve
      description: Where a job of so many nodes keeps its bandwidth under a failure.
        No rule means that it fits nowhere.
      parameters:
      - in: query
        name: against
        schema:
          type: string
          minLength: 1
          default: spine
        description: Any one failure of a role or kind, or one by name.
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - in: query
        name: keep
        schema:
          type: number
          format: double
          maximum: 1
          minimum: 0
          default: 1.0
        description: A share of the job's bandwidth.
      - in: query
        name: nodes
        schema:
          type: integer
          minimum: 2
        required: true
      - in: query
        name: pattern
        schema:
          enum:
          - ring
          - alltoall
          type: string
          x-spec-enum-id: 7ee4c79bb7657478
          default: alltoall
          minLength: 1
        description: |-
          * `ring` - Ring all-reduce
          * `alltoall` - All-to-all
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Placement'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/retire/:
    post:
      operationId: fabrics_retire_create
      description: Take devices or cables that the newest capture lacks out of the
        design, for good.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetirementRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RetirementRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RetirementRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fabric'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/revisions/:
    post:
      operationId: fabrics_revisions_create
      description: Import a later capture. Overlays carry over to it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LaterCaptureRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/LaterCaptureRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/LaterCaptureRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Revision'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/revisions/preview/:
    post:
      operationId: fabrics_revisions_preview_create
      description: What importing this as a later capture would store. Nothing is
        stored.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CaptureRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/CaptureRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CaptureRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Preview'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/state/:
    get:
      operationId: fabrics_state_retrieve
      description: All that every answer about the fabric rests on.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/State'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/tables/:
    post:
      operationId: fabrics_tables_create
      description: Follow real forwarding tables, in one file, over the fabric as
        it is now. Nothing is stored.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UploadRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/UploadRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TablesAnswer'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/unarchive/:
    post:
      operationId: fabrics_unarchive_create
      description: Put an archived fabric in use again.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fabric'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/{id}/whatif/:
    get:
      operationId: fabrics_whatif_retrieve
      description: What is left if these things fail, on top of the present faults.
      parameters:
      - in: query
        name: fail
        schema:
          type: array
          items:
            type: string
            minLength: 1
        description: Names or patterns.
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fabric.
        required: true
      - in: query
        name: outage_s
        schema:
          type: number
          format: double
          minimum: 0
        description: Compared with each job's NCCL timeout. Absent means long.
      - in: query
        name: slow
        schema:
          type: array
          items:
            type: string
            minLength: 1
        description: link:DEVICE:PORT=GBPS
      tags:
      - fabrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WhatIf'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/fabrics/preview/:
    post:
      operationId: fabrics_preview_create
      description: What importing this as a new fabric would store. Nothing is stored.
      tags:
      - fabrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CaptureRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/CaptureRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CaptureRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Preview'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/faults/:
    get:
      operationId: faults_list
      description: What is known to be down or slow. Deleting a fault clears it, and
        keeps its record.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: open
        schema:
          type: boolean
      - in: query
        name: origin
        schema:
          type: string
          x-spec-enum-id: ee25d8ab8eb45553
          enum:
          - connector
          - drift
          - reported
          - source
        description: |-
          * `reported` - Reported
          * `drift` - Drift
          * `connector` - Connector
          * `source` - Source
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - faults
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedFaultList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: faults_create
      description: What is known to be down or slow. Deleting a fault clears it, and
        keeps its record.
      tags:
      - faults
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FaultRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/FaultRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/FaultRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fault'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/faults/{id}/:
    get:
      operationId: faults_retrieve
      description: What is known to be down or slow. Deleting a fault clears it, and
        keeps its record.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fault.
        required: true
      tags:
      - faults
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fault'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: faults_destroy
      description: What is known to be down or slow. Deleting a fault clears it, and
        keeps its record.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this fault.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - faults
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/gate/:
    get:
      operationId: gate_retrieve
      description: May the work be done at this moment? What `fabricops gate` asks.
      parameters:
      - in: query
        name: change
        schema:
          type: string
          minLength: 1
          maxLength: 100
        description: Its number, or its ticket's ID.
        required: true
      - in: query
        name: wave
        schema:
          type: integer
        description: Judge only this wave, as just before it goes.
      tags:
      - gate
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/home/:
    get:
      operationId: home_retrieve
      description: What needs the caller.
      tags:
      - home
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Needs'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/identities/:
    get:
      operationId: identities_list
      description: Who a person in a ticket system is here.
      parameters:
      - in: query
        name: connection
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - identities
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedIdentityList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: identities_create
      description: Who a person in a ticket system is here.
      tags:
      - identities
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/IdentityRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/IdentityRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/IdentityRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Identity'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/identities/{id}/:
    get:
      operationId: identities_retrieve
      description: Who a person in a ticket system is here.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this identity.
        required: true
      tags:
      - identities
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Identity'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: identities_partial_update
      description: Who a person in a ticket system is here.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this identity.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - identities
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedIdentityRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedIdentityRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedIdentityRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Identity'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: identities_destroy
      description: Who a person in a ticket system is here.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this identity.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - identities
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/jobs/:
    get:
      operationId: jobs_list
      description: Jobs on a fabric. Deleting a job ends it, and keeps its record.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: name
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: running
        schema:
          type: boolean
      tags:
      - jobs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedJobList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: jobs_create
      description: Jobs on a fabric. Deleting a job ends it, and keeps its record.
      tags:
      - jobs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JobRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/JobRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/JobRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/jobs/{id}/:
    get:
      operationId: jobs_retrieve
      description: Jobs on a fabric. Deleting a job ends it, and keeps its record.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this job.
        required: true
      tags:
      - jobs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: jobs_partial_update
      description: Jobs on a fabric. Deleting a job ends it, and keeps its record.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this job.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - jobs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedJobRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedJobRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedJobRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: jobs_destroy
      description: Jobs on a fabric. Deleting a job ends it, and keeps its record.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this job.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - jobs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/live-sources/:
    get:
      operationId: live_sources_list
      description: What keeps fabrics current. Only an admin may set one; saving it
        starts a read.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: kind
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - live-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedLiveSourceList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: live_sources_create
      description: What keeps fabrics current. Only an admin may set one; saving it
        starts a read.
      tags:
      - live-sources
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LiveSourceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/LiveSourceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/LiveSourceRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/live-sources/{id}/:
    get:
      operationId: live_sources_retrieve
      description: What keeps fabrics current. Only an admin may set one; saving it
        starts a read.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      tags:
      - live-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: live_sources_partial_update
      description: What keeps fabrics current. Only an admin may set one; saving it
        starts a read.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - live-sources
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedLiveSourceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedLiveSourceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedLiveSourceRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: live_sources_destroy
      description: What keeps fabrics current. Only an admin may set one; saving it
        starts a read.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - live-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/live-sources/{id}/accept-loss/:
    post:
      operationId: live_sources_accept_loss_create
      description: Say that what a partial read lacked is really gone. The next read
        is taken as whole.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - live-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/live-sources/{id}/pause/:
    post:
      operationId: live_sources_pause_create
      description: Stop reading it. Answers then no longer wait for it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - live-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/live-sources/{id}/read/:
    post:
      operationId: live_sources_read_create
      description: Test it now. The read is over when `due_at` is null or in the future.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - live-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/live-sources/{id}/resume/:
    post:
      operationId: live_sources_resume_create
      description: Read it again, at once.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - live-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/monitoring/:
    get:
      operationId: monitoring_list
      description: Where each fabric's counters are, and how they are labelled.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - monitoring
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedMonitoringList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: monitoring_create
      description: Where each fabric's counters are, and how they are labelled.
      tags:
      - monitoring
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MonitoringRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/MonitoringRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/MonitoringRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Monitoring'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/monitoring/{id}/:
    get:
      operationId: monitoring_retrieve
      description: Where each fabric's counters are, and how they are labelled.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this monitoring.
        required: true
      tags:
      - monitoring
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Monitoring'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: monitoring_partial_update
      description: Where each fabric's counters are, and how they are labelled.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this monitoring.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - monitoring
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedMonitoringRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedMonitoringRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedMonitoringRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Monitoring'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/monitoring/{id}/test/:
    post:
      operationId: monitoring_test_create
      description: Find the throughput query and the scrape interval, from which real
        plans take their timings.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this monitoring.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - monitoring
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Monitoring'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/netbox-sources/:
    get:
      operationId: netbox_sources_list
      description: The live sources that read NetBox, with their settings as fields.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - netbox-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedNetBoxSourceList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: netbox_sources_create
      description: The live sources that read NetBox, with their settings as fields.
      tags:
      - netbox-sources
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NetBoxSourceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/NetBoxSourceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NetBoxSourceRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NetBoxSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/netbox-sources/{id}/:
    get:
      operationId: netbox_sources_retrieve
      description: The live sources that read NetBox, with their settings as fields.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      tags:
      - netbox-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NetBoxSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: netbox_sources_partial_update
      description: The live sources that read NetBox, with their settings as fields.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - netbox-sources
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedNetBoxSourceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedNetBoxSourceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedNetBoxSourceRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NetBoxSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: netbox_sources_destroy
      description: The live sources that read NetBox, with their settings as fields.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - netbox-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/netbox-sources/{id}/read/:
    post:
      operationId: netbox_sources_read_create
      description: Read it now. The read is over when `due_at` is null or in the future.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this live source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - netbox-sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NetBoxSource'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/overlays/:
    get:
      operationId: overlays_list
      description: Overlays, in the order in which they are applied. Deleting one
        makes a revision without it.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - overlays
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedOverlayList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/overlays/{id}/:
    get:
      operationId: overlays_retrieve
      description: Overlays, in the order in which they are applied. Deleting one
        makes a revision without it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this overlay.
        required: true
      tags:
      - overlays
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Overlay'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: overlays_destroy
      description: Overlays, in the order in which they are applied. Deleting one
        makes a revision without it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this overlay.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - overlays
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/overlays/{id}/content/:
    get:
      operationId: overlays_content_retrieve
      description: The file as it was sent.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this overlay.
        required: true
      tags:
      - overlays
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/ownerships/:
    get:
      operationId: ownerships_list
      description: Which team owns what.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: team
        schema:
          type: integer
      tags:
      - ownerships
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedOwnershipList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: ownerships_create
      description: Which team owns what.
      tags:
      - ownerships
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OwnershipRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/OwnershipRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/OwnershipRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ownership'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/ownerships/{id}/:
    get:
      operationId: ownerships_retrieve
      description: Which team owns what.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this ownership.
        required: true
      tags:
      - ownerships
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ownership'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: ownerships_partial_update
      description: Which team owns what.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this ownership.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - ownerships
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedOwnershipRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedOwnershipRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedOwnershipRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ownership'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: ownerships_destroy
      description: Which team owns what.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this ownership.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - ownerships
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/panel-queries/:
    get:
      operationId: panel_queries_list
      description: A site's own queries for the dashboards. Delete one to have the
        default again.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - panel-queries
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPanelQueryList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: panel_queries_create
      description: A site's own queries for the dashboards. Delete one to have the
        default again.
      tags:
      - panel-queries
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PanelQueryRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PanelQueryRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PanelQueryRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PanelQuery'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/panel-queries/{id}/:
    get:
      operationId: panel_queries_retrieve
      description: A site's own queries for the dashboards. Delete one to have the
        default again.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this panel query.
        required: true
      tags:
      - panel-queries
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PanelQuery'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: panel_queries_partial_update
      description: A site's own queries for the dashboards. Delete one to have the
        default again.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this panel query.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - panel-queries
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedPanelQueryRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedPanelQueryRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedPanelQueryRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PanelQuery'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: panel_queries_destroy
      description: A site's own queries for the dashboards. Delete one to have the
        default again.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this panel query.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - panel-queries
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/periods/:
    get:
      operationId: periods_list
      description: Freezes and standing maintenance windows.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: kind
        schema:
          type: string
          x-spec-enum-id: 3482e0c29bb41109
          enum:
          - freeze
          - window
        description: |-
          * `freeze` - Freeze: only emergency changes may run
          * `window` - Maintenance window: real changes must lie inside one
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - periods
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPeriodList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: periods_create
      description: Freezes and standing maintenance windows.
      tags:
      - periods
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PeriodRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PeriodRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PeriodRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Period'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/periods/{id}/:
    get:
      operationId: periods_retrieve
      description: Freezes and standing maintenance windows.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this freeze or window.
        required: true
      tags:
      - periods
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Period'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: periods_partial_update
      description: Freezes and standing maintenance windows.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this freeze or window.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - periods
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedPeriodRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedPeriodRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedPeriodRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Period'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: periods_destroy
      description: Freezes and standing maintenance windows.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this freeze or window.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - periods
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/policies/:
    get:
      operationId: policies_list
      description: One approval policy for each risk.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - policies
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPolicyList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/policies/{risk}/:
    get:
      operationId: policies_retrieve
      description: One approval policy for each risk.
      parameters:
      - in: path
        name: risk
        schema:
          enum:
          - low
          - medium
          - high
          type: string
          description: |-
            * `low` - Low
            * `medium` - Medium
            * `high` - High
          x-spec-enum-id: 3cd2babd9a875ec3
        required: true
      tags:
      - policies
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Policy'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: policies_partial_update
      description: One approval policy for each risk.
      parameters:
      - in: path
        name: risk
        schema:
          enum:
          - low
          - medium
          - high
          type: string
          description: |-
            * `low` - Low
            * `medium` - Medium
            * `high` - High
          x-spec-enum-id: 3cd2babd9a875ec3
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - policies
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedPolicyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedPolicyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedPolicyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Policy'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/probe-rounds/:
    get:
      operationId: probe_rounds_list
      description: Each time that a probe ran, with the links that it suspects and,
        for acceptance, its matrix.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: probe
        schema:
          type: integer
      tags:
      - probe-rounds
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedProbeRoundList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/probe-rounds/{id}/:
    get:
      operationId: probe_rounds_retrieve
      description: Each time that a probe ran, with the links that it suspects and,
        for acceptance, its matrix.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this probe round.
        required: true
      tags:
      - probe-rounds
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProbeRound'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/probe-rounds/{id}/results/:
    get:
      operationId: probe_rounds_results_list
      description: Every benchmark of the round.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this probe round.
        required: true
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - probe-rounds
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedProbeResultList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/probe-rounds/{id}/stop/:
    post:
      operationId: probe_rounds_stop_create
      description: Send no more benchmarks.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this probe round.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - probe-rounds
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProbeRound'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/probes/:
    get:
      operationId: probes_list
      description: Benchmarks between idle hosts.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - probes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedProbeList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: probes_create
      description: Benchmarks between idle hosts.
      tags:
      - probes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProbeRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ProbeRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ProbeRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Probe'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/probes/{id}/:
    get:
      operationId: probes_retrieve
      description: Benchmarks between idle hosts.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this probe.
        required: true
      tags:
      - probes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Probe'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: probes_partial_update
      description: Benchmarks between idle hosts.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this probe.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - probes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedProbeRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedProbeRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedProbeRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Probe'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/probes/{id}/retire/:
    post:
      operationId: probes_retire_create
      description: It never runs again, and its rounds no longer open cases.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this probe.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - probes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Probe'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/probes/{id}/start/:
    post:
      operationId: probes_start_create
      description: Start a round now.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this probe.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - probes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProbeRound'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/prometheus-rules/:
    get:
      operationId: prometheus_rules_retrieve
      description: Every rule and SLO, as a file for Prometheus's `rule_files`.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      tags:
      - prometheus-rules
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/yaml:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/restore/:
    get:
      operationId: restore_retrieve
      description: Whether a restored backup awaits an admin's confirmation, and what
        waits for it.
      tags:
      - restore
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Hold'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/restore/confirm/:
    post:
      operationId: restore_confirm_create
      description: Let the restored site act on real devices and other systems. First
        cancel changes that have run since.
      tags:
      - restore
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Hold'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/revisions/:
    get:
      operationId: revisions_list
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: number
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRevisionList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/revisions/{id}/:
    get:
      operationId: revisions_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this revision.
        required: true
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Revision'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/revisions/{id}/analyse/:
    post:
      operationId: revisions_analyse_create
      description: Compute the sweep again.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this revision.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Analysis'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/revisions/{id}/compare/:
    get:
      operationId: revisions_compare_retrieve
      description: How another revision differs from this one, which is taken as the
        design.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this revision.
        required: true
      - in: query
        name: to
        schema:
          type: integer
        description: Any revision's id.
        required: true
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Drift'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/revisions/{id}/document/:
    get:
      operationId: revisions_document_retrieve
      description: The revision as a fabric file.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this revision.
        required: true
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/revisions/{id}/domains/:
    get:
      operationId: revisions_domains_list
      description: Every failure domain, worst first. Complete once the analysis is
        `done`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this revision.
        required: true
      - in: query
        name: kind
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
      - in: query
        name: verdict
        schema:
          type: string
          enum:
          - degraded
          - drain-jobs
          - healthy
          - outage
          - unknown
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDomainResultList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/revisions/{id}/export/:
    get:
      operationId: revisions_export_retrieve
      description: The revision as a file for git, Slurm, PTM or the people who pull
        cables.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this revision.
        required: true
      - in: query
        name: to
        schema:
          type: string
          enum:
          - cables
          - dot
          - fabric
          - slurm
          - yaml
          default: fabric
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/revisions/{id}/insights/:
    get:
      operationId: revisions_insights_retrieve
      description: Findings, service risks, maintenance limits and the worst pairs
        of failures.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this revision.
        required: true
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InsightReport'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/revisions/{id}/lint/:
    get:
      operationId: revisions_lint_retrieve
      description: Weaknesses that the revision shows on its own.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this revision.
        required: true
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LintReport'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/revisions/{id}/withdraw/:
    post:
      operationId: revisions_withdraw_create
      description: Withdraw its capture, as if that had never come. The reply is the
        design as it then is.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this revision.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - revisions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Revision'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rules/:
    get:
      operationId: rules_list
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - rules
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRuleList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: rules_create
      description: Plain records that `remove(actor, instance)` also deletes.
      tags:
      - rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RuleRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RuleRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RuleRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rule'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/rules/{id}/:
    get:
      operationId: rules_retrieve
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this rule.
        required: true
      tags:
      - rules
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rule'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: rules_partial_update
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this rule.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedRuleRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedRuleRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedRuleRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rule'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: rules_destroy
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this rule.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - rules
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rules/try/:
    post:
      operationId: rules_try_create
      description: When a rule would have fired. Nothing is saved.
      tags:
      - rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RuleTrialRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RuleTrialRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RuleTrialRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Trial'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/runbooks/:
    get:
      operationId: runbooks_list
      description: Every version of every runbook, each one's newest first.
      parameters:
      - in: query
        name: name
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: version
        schema:
          type: integer
      tags:
      - runbooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRunbookList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: runbooks_create
      description: Save a new version, unless the text is that of the newest.
      tags:
      - runbooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RunbookRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RunbookRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RunbookRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Runbook'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/runbooks/{id}/:
    get:
      operationId: runbooks_retrieve
      description: Every version of every runbook, each one's newest first.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this runbook.
        required: true
      tags:
      - runbooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Runbook'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/:
    get:
      operationId: runs_list
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: simulated
        schema:
          type: boolean
      - in: query
        name: state
        schema:
          type: string
          x-spec-enum-id: e18a4d54f1ef6d3e
          enum:
          - aborted
          - completed
          - holding
          - recovering
          - rollback-failed
          - rolling-back
          - running
        description: |-
          * `running` - running
          * `holding` - holding
          * `rolling-back` - rolling-back
          * `rollback-failed` - rollback-failed
          * `recovering` - recovering
          * `completed` - completed
          * `aborted` - aborted
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRunList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/:
    get:
      operationId: runs_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/abort/:
    post:
      operationId: runs_abort_create
      description: Stop, undo what is out, and check the recovery.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AbortRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AbortRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AbortRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/abort-reason/:
    post:
      operationId: runs_abort_reason_create
      description: Say afterwards why it was aborted. It is kept as the event `run.abort_explained`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/acknowledge/:
    post:
      operationId: runs_acknowledge_create
      description: Record that the alarm has reached whoever is on call.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/acknowledge-rollback/:
    post:
      operationId: runs_acknowledge_rollback_create
      description: Take over a failed rollback. The run ends, and its targets count
        as out until they are back.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RollbackNoteRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RollbackNoteRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RollbackNoteRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/add-step/:
    post:
      operationId: runs_add_step_create
      description: Record a step that had to be done, and that the runbook lacks.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AddedStepRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AddedStepRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AddedStepRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/answer/:
    post:
      operationId: runs_answer_create
      description: 'Answer an open prompt: a manual step, a check, a decision or a
        handoff.'
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnswerRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AnswerRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AnswerRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/go-on/:
    post:
      operationId: runs_go_on_create
      description: The decision owner lets the run pass the last safe time to reverse.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/hold/:
    post:
      operationId: runs_hold_create
      description: Start no further step. Guards still watch.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/restored/:
    post:
      operationId: runs_restored_create
      description: Say that the targets of an action that `awaits_a_person` are in
        service.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RestoredRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RestoredRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RestoredRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/resume/:
    post:
      operationId: runs_resume_create
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/samples/:
    get:
      operationId: runs_samples_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this run.
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RawSamples'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/schema/:
    get:
      operationId: schema_retrieve
      description: |-
        OpenApi3 schema for this API. Format can be selected via content negotiation.

        - YAML: application/vnd.oai.openapi
        - JSON: application/vnd.oai.openapi+json
      tags:
      - schema
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/vnd.oai.openapi:
              schema:
                type: object
                additionalProperties: {}
            application/yaml:
              schema:
                type: object
                additionalProperties: {}
            application/vnd.oai.openapi+json:
              schema:
                type: object
                additionalProperties: {}
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/search/:
    get:
      operationId: search_retrieve
      description: Devices, GUIDs, pods, domains, changes, tickets, running jobs and
        runbooks.
      parameters:
      - in: query
        name: q
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: true
      tags:
      - search
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SearchResult'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/silences/:
    get:
      operationId: silences_list
      parameters:
      - in: query
        name: origin_url
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: state
        schema:
          type: string
          x-spec-enum-id: aea8100f1849f243
          enum:
          - active
          - removed
          - removing
          - setting
        description: |-
          * `setting` - Setting
          * `active` - Active
          * `removing` - Removing
          * `removed` - Removed
      tags:
      - silences
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSilenceList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/silences/{id}/:
    get:
      operationId: silences_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this silence.
        required: true
      tags:
      - silences
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Silence'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/silences/{id}/remove/:
    post:
      operationId: silences_remove_create
      description: End it before its change does.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this silence.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - silences
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Silence'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/slos/:
    get:
      operationId: slos_list
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: kind
        schema:
          type: string
          x-spec-enum-id: 58154b76df70ad40
          enum:
          - availability
          - bus-bandwidth
          - drops
          - mfu
          - straggler-ratio
          - throughput
        description: |-
          * `throughput` - Training throughput
          * `mfu` - Model FLOPs utilisation
          * `availability` - Job availability
          * `bus-bandwidth` - Collective bus bandwidth
          * `straggler-ratio` - Straggler ratio
          * `drops` - Drop-freeness
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - slos
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSloList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: slos_create
      description: Plain records that `remove(actor, instance)` also deletes.
      tags:
      - slos
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SloRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/SloRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SloRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Slo'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/slos/{id}/:
    get:
      operationId: slos_retrieve
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this SLO.
        required: true
      tags:
      - slos
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Slo'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: slos_partial_update
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this SLO.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - slos
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedSloRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedSloRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedSloRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Slo'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: slos_destroy
      description: Plain records that `remove(actor, instance)` also deletes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this SLO.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - slos
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sources/:
    get:
      operationId: sources_list
      description: 'Saving one also tests it: `last_error` says why it cannot be read.'
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSourceList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: sources_create
      description: 'Saving one also tests it: `last_error` says why it cannot be read.'
      tags:
      - sources
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SourceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/SourceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SourceRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/sources/{id}/:
    get:
      operationId: sources_retrieve
      description: 'Saving one also tests it: `last_error` says why it cannot be read.'
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this source.
        required: true
      tags:
      - sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: sources_partial_update
      description: 'Saving one also tests it: `last_error` says why it cannot be read.'
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - sources
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedSourceRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedSourceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedSourceRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sources/{id}/retire/:
    post:
      operationId: sources_retire_create
      description: It is never read again. This is refused while anything still names
        it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - sources
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sources/{id}/test/:
    post:
      operationId: sources_test_create
      description: Send it one query.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this source.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/teams/:
    get:
      operationId: teams_list
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTeamList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: teams_create
      description: Plain records, written by `save(actor, instance, values)`.
      tags:
      - teams
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TeamRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TeamRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TeamRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Team'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/teams/{id}/:
    get:
      operationId: teams_retrieve
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this team.
        required: true
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Team'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: teams_partial_update
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this team.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - teams
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedTeamRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedTeamRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedTeamRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Team'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/templates/:
    get:
      operationId: templates_list
      description: Templates of standard changes.
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - templates
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTemplateList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: templates_create
      description: Templates of standard changes.
      tags:
      - templates
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TemplateRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TemplateRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TemplateRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Template'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/templates/{id}/:
    get:
      operationId: templates_retrieve
      description: Templates of standard changes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this template.
        required: true
      tags:
      - templates
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Template'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/templates/{id}/approve/:
    post:
      operationId: templates_approve_create
      description: Templates of standard changes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this template.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - templates
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Template'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/templates/{id}/isolate/:
    post:
      operationId: templates_isolate_create
      description: Raise it for the port's link or optic, and start it. Its `run`
        is null if it must still wait.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this template.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - templates
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/IsolateRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/IsolateRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/IsolateRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/templates/{id}/raise/:
    post:
      operationId: templates_raise_create
      description: If the gate says go, the change is approved, or submitted to an
        owning team. Otherwise it is a draft.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this template.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - templates
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RaiseRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RaiseRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RaiseRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/templates/{id}/retire/:
    post:
      operationId: templates_retire_create
      description: Templates of standard changes.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this template.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - templates
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Template'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tickets/:
    get:
      operationId: tickets_list
      description: The link of a change to its ticket. Deleting one leaves the ticket
        itself as it is.
      parameters:
      - in: query
        name: change
        schema:
          type: integer
      - in: query
        name: connection
        schema:
          type: integer
      - in: query
        name: key
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - tickets
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTicketList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: tickets_create
      description: The link of a change to its ticket. Deleting one leaves the ticket
        itself as it is.
      tags:
      - tickets
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TicketRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TicketRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TicketRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ticket'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/tickets/{id}/:
    get:
      operationId: tickets_retrieve
      description: The link of a change to its ticket. Deleting one leaves the ticket
        itself as it is.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this ticket.
        required: true
      tags:
      - tickets
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ticket'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: tickets_destroy
      description: The link of a change to its ticket. Deleting one leaves the ticket
        itself as it is.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this ticket.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - tickets
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tickets/{id}/confirm/:
    post:
      operationId: tickets_confirm_create
      description: Say that the ticket with this `title` is the change's. Nothing
        is written to it before.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this ticket.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - tickets
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ticket'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tickets/{id}/sync/:
    post:
      operationId: tickets_sync_create
      description: Have the ticket read now, and not at the next poll.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this ticket.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - tickets
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ticket'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tokens/:
    get:
      operationId: tokens_list
      description: The caller's tokens; for an admin, everyone's. Deleting one revokes
        it.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - tokens
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTokenList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: tokens_create
      description: A token that is made with a token expires no later than that one.
      tags:
      - tokens
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TokenRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TokenRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Token'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/tokens/{id}/:
    delete:
      operationId: tokens_destroy
      description: The caller's tokens; for an admin, everyone's. Deleting one revokes
        it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this token.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - tokens
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tool-outputs/:
    get:
      operationId: tool_outputs_list
      parameters:
      - in: query
        name: fabric
        schema:
          type: integer
      - in: query
        name: format
        schema:
          type: string
      - in: query
        name: health
        schema:
          type: string
          x-spec-enum-id: 632f5f1f96736112
          enum:
          - healthy
          - sick
          - unknown
        description: |-
          * `healthy` - Healthy
          * `sick` - Sick
          * `unknown` - Unknown
      - in: query
        name: host
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: provenance
        schema:
          type: string
          x-spec-enum-id: 67cec356a8240e2d
          enum:
          - measured
          - simulated
          - uploaded
        description: |-
          * `measured` - Measured
          * `uploaded` - Uploaded
          * `simulated` - Simulated
      tags:
      - tool-outputs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedBriefToolOutputList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: tool_outputs_create
      description: Read and keep what a benchmark or a diagnostic tool printed.
      tags:
      - tool-outputs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ToolOutputUploadRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ToolOutputUploadRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ToolOutputUploadRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolOutput'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/tool-outputs/{id}/:
    get:
      operationId: tool_outputs_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this tool output.
        required: true
      tags:
      - tool-outputs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolOutput'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tool-outputs/{id}/text/:
    get:
      operationId: tool_outputs_text_retrieve
      description: The output as it was stored, without secrets.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this tool output.
        required: true
      tags:
      - tool-outputs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/plain:
              schema:
                type: string
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tool-outputs/{id}/withdraw/:
    post:
      operationId: tool_outputs_withdraw_create
      description: It is no longer evidence for any case, and baselines made of it
        are retired.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this tool output.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - tool-outputs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolOutput'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/users/:
    get:
      operationId: users_list
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: query
        name: is_service
        schema:
          type: boolean
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: role
        schema:
          type: string
          x-spec-enum-id: 57cae28482ad298e
          enum:
          - admin
          - approver
          - operator
          - viewer
        description: |-
          Viewers read. Operators plan, run and abort. Approvers also approve. Admins also configure.

          * `viewer` - Viewer
          * `operator` - Operator
          * `approver` - Approver
          * `admin` - Admin
      - in: query
        name: username
        schema:
          type: string
      tags:
      - users
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedUserList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: users_create
      description: Plain records, written by `save(actor, instance, values)`.
      tags:
      - users
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UserRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/UserRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UserRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/users/{id}/:
    get:
      operationId: users_retrieve
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this user.
        required: true
      tags:
      - users
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: users_partial_update
      description: Plain records, written by `save(actor, instance, values)`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this user.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - users
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedUserRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedUserRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedUserRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/waves/abort/:
    post:
      operationId: waves_abort_create
      description: Abort the run. A wave that was taken counts as out until it is
        given back.
      tags:
      - waves
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AbortWavesRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AbortWavesRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AbortWavesRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Handover'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/waves/alive/:
    post:
      operationId: waves_alive_create
      description: A sign of life. Once a wave has had one, 3 minutes without another
        abort the run.
      tags:
      - waves
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NextWaveRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/NextWaveRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NextWaveRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Handover'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/waves/done/:
    post:
      operationId: waves_done_create
      description: Say that the wave is back in service. Send it again while `state`
        is busy.
      tags:
      - waves
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WaveDoneRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/WaveDoneRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/WaveDoneRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Handover'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/waves/next/:
    post:
      operationId: waves_next_create
      description: Take the next wave, if the gate says go. It starts an approved
        change. Ask again while `state` is busy.
      tags:
      - waves
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NextWaveRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/NextWaveRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NextWaveRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Handover'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/webhooks/:
    get:
      operationId: webhooks_list
      description: Only admins see these, since an address may hold a secret.
      parameters:
      - in: query
        name: is_active
        schema:
          type: boolean
      - in: query
        name: name
        schema:
          type: string
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      - name: page_size
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWebhookList'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: webhooks_create
      description: Only admins see these, since an address may hold a secret.
      tags:
      - webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WebhookRequest'
            examples:
              ChangesAndTheEndsOfRuns:
                value:
                  name: pipeline
                  url: https://hooks.example.com/fabricops
                  events:
                  - change.*
                  - run.finished
                summary: Changes and the ends of runs
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/WebhookRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/WebhookRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      parameters:
      - $ref: '#/components/parameters/Idempotency-Key'
  /api/v1/webhooks/{id}/:
    get:
      operationId: webhooks_retrieve
      description: Only admins see these, since an address may hold a secret.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this webhook.
        required: true
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: webhooks_partial_update
      description: Only admins see these, since an address may hold a secret.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this webhook.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      - $ref: '#/components/parameters/If-Match'
      tags:
      - webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedWebhookRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedWebhookRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedWebhookRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: webhooks_destroy
      description: Only admins see these, since an address may hold a secret.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this webhook.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/{id}/rotate/:
    post:
      operationId: webhooks_rotate_create
      description: Make a new secret. The old one signs too, for 24 hours.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this webhook.
        required: true
      - $ref: '#/components/parameters/Idempotency-Key'
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        4XX:
          description: Refused; `detail` says why.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
components:
  schemas:
    AbortRequest:
      type: object
      properties:
        reason:
          type: string
          description: The first 2,000 characters are kept.
    AbortWavesRequest:
      type: object
      properties:
        change:
          type: string
          minLength: 1
          description: Its number, or its ticket's ID.
          maxLength: 100
        reason:
          type: string
          maxLength: 2000
      required:
      - change
    Action:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        step_index:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        title:
          type: string
        targets:
          type: array
          items:
            type: string
          readOnly: true
        state:
          enum:
          - intended
          - sent
          - applied
          - unknown
          - undoing
          - undo-failed
          - left
          - undone
          - final
          type: string
          description: |-
            * `intended` - Intended
            * `sent` - Sent
            * `applied` - Applied
            * `unknown` - Unknown
            * `undoing` - Undoing
            * `undo-failed` - Undo Failed
            * `left` - Left
            * `undone` - Undone
            * `final` - Final
          x-spec-enum-id: 4c92107a0a084154
        detail:
          type: string
        intended_at:
          type: string
          format: date-time
        applied_at:
          type:
          - string
          - 'null'
          format: date-time
        undone_at:
          type:
          - string
          - 'null'
          format: date-time
        undo_instruction:
          type: string
        awaits_a_person:
          type: boolean
          description: It counts as out until someone says that it is restored.
        restored_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
      required:
      - awaits_a_person
      - id
      - restored_by
      - step_index
      - targets
      - title
      - undo_instruction
    AdaptersRequest:
      type: object
      properties:
        ports:
          type: object
          additionalProperties:
            type: string
            minLength: 1
          description: By adapter, one of its `free_ports`.
      required:
      - ports
    AddedStepRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
          maxLength: 2000
      required:
      - text
    Alert:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
        status:
          enum:
          - firing
          - resolved
          type: string
          description: |-
            * `firing` - firing
            * `resolved` - resolved
          x-spec-enum-id: ededbb2fcabc2628
        labels:
          type: object
          additionalProperties:
            type: string
          readOnly: true
        annotations:
          type: object
          additionalProperties:
            type: string
          readOnly: true
        provenance:
          enum:
          - measured
          - uploaded
          - simulated
          type: string
          description: |-
            * `measured` - Measured
            * `uploaded` - Uploaded
            * `simulated` - Simulated
          x-spec-enum-id: 67cec356a8240e2d
        starts_at:
          type: string
          format: date-time
        ends_at:
          type:
          - string
          - 'null'
          format: date-time
        received_at:
          type: string
          format: date-time
        is_silenced:
          type: boolean
        listed_by:
          type:
          - integer
          - 'null'
      required:
      - annotations
      - id
      - labels
      - name
      - starts_at
      - status
    AlertReceipt:
      type: object
      properties:
        changed:
          type: integer
      required:
      - changed
    Alertmanager:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        url:
          type: string
          description: Such as http://alertmanager:9093
          maxLength: 500
        token_variable:
          description: The environment variable that holds a bearer token, such as
            FABRICOPS_TOKEN_ALERTMANAGER.
          anyOf:
          - type: string
            pattern: ^FABRICOPS_TOKEN_\w+$
            maxLength: 100
          - type: string
            maxLength: 0
        fabric:
          type:
          - integer
          - 'null'
          description: Empty means every fabric.
        device_labels:
          type: array
          items:
            type: string
          description: The labels that hold a device's name; `instance`, if absent.
        name_suffix:
          type: string
          description: What those labels may add to a name, such as .dc1.example.com
          maxLength: 200
        port_label:
          type: string
          description: The label that holds a port. With none, a single link is not
            silenced.
          maxLength: 100
        last_error:
          type: string
          readOnly: true
      required:
      - id
      - last_error
      - name
      - url
    AlertmanagerRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          description: Such as http://alertmanager:9093
          maxLength: 500
        token_variable:
          description: The environment variable that holds a bearer token, such as
            FABRICOPS_TOKEN_ALERTMANAGER.
          anyOf:
          - type: string
            pattern: ^FABRICOPS_TOKEN_\w+$
            maxLength: 100
          - type: string
            maxLength: 0
        fabric:
          type:
          - integer
          - 'null'
          description: Empty means every fabric.
        device_labels:
          type: array
          items:
            type: string
            minLength: 1
          description: The labels that hold a device's name; `instance`, if absent.
        name_suffix:
          type: string
          description: What those labels may add to a name, such as .dc1.example.com
          maxLength: 200
        port_label:
          type: string
          description: The label that holds a port. With none, a single link is not
            silenced.
          maxLength: 100
      required:
      - name
      - url
    AliasesRequest:
      type: object
      description: Either `aliases`, or a node-name map or a table of GUIDs and names,
        as `file` or `content`.
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        aliases:
          type: object
          additionalProperties:
            type: string
          description: For each alias, the device or DEVICE:PORT that it means.
        skip_unknown:
          type: boolean
          default: false
          description: Leave out what matches nothing.
    Analysis:
      type: object
      properties:
        state:
          enum:
          - running
          - done
          - failed
          - deferred
          type: string
          description: |-
            * `running` - Running
            * `done` - Done
            * `failed` - Failed
            * `deferred` - Deferred
          x-spec-enum-id: 993ad215436abd24
        done:
          type: integer
          readOnly: true
        total:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        progress:
          anyOf:
          - $ref: '#/components/schemas/Progress'
          - type: 'null'
          readOnly: true
          description: Null unless it is running.
        floor:
          type: number
          format: double
        healthy:
          anyOf:
          - $ref: '#/components/schemas/Figures'
          - type: 'null'
          readOnly: true
        warnings:
          type: array
          items:
            type: string
          readOnly: true
        count_by_kind:
          type: object
          additionalProperties:
            type: integer
          readOnly: true
        count_by_verdict:
          type: object
          additionalProperties:
            type: integer
          readOnly: true
        error:
          type: string
        started_at:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
      required:
      - count_by_kind
      - count_by_verdict
      - done
      - floor
      - healthy
      - progress
      - total
      - warnings
    AnalysisRequest:
      type: object
      properties:
        state:
          enum:
          - running
          - done
          - failed
          - deferred
          type: string
          description: |-
            * `running` - Running
            * `done` - Done
            * `failed` - Failed
            * `deferred` - Deferred
          x-spec-enum-id: 993ad215436abd24
        total:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        floor:
          type: number
          format: double
        error:
          type: string
        started_at:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
      required:
      - floor
      - total
    AnswerRequest:
      type: object
      properties:
        prompt:
          type: integer
          maximum: 4611686018427387904
          minimum: 1
          format: int64
        answer:
          enum:
          - done
          - failed
          - skipped
          type: string
          x-spec-enum-id: 5dd06aa3d781e761
          description: |-
            At a decision, `done` is go on.

            * `done` - Done
            * `failed` - Failed
            * `skipped` - Skipped
        note:
          type: string
          description: What was read back.
          maxLength: 4000
        done_at:
          type: string
          format: date-time
        recorded:
          type: object
          additionalProperties:
            type: string
            minLength: 1
            maxLength: 200
          description: By each label in `to_record`.
      required:
      - answer
      - prompt
    ApprovalRequest:
      type: object
      properties:
        plan_hash:
          type: string
          minLength: 1
          description: The hash of the plan that was read.
        comment:
          type: string
          maxLength: 10000
      required:
      - plan_hash
    AssessRequest:
      type: object
      properties:
        fabric:
          type: integer
      required:
      - fabric
    Assessment:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        assessed_at:
          type: string
          format: date-time
        problems:
          type: array
          items:
            type: string
          readOnly: true
        counters_at:
          type:
          - string
          - 'null'
          format: date-time
        is_stale:
          type: boolean
        simulated:
          type: boolean
        ranking:
          type: array
          items:
            $ref: '#/components/schemas/RankedHost'
          readOnly: true
        coverage:
          anyOf:
          - $ref: '#/components/schemas/MonitoringCoverage'
          - type: 'null'
          readOnly: true
        unplaced_adapters:
          type: array
          items:
            $ref: '#/components/schemas/UnplacedAdapter'
          readOnly: true
      required:
      - assessed_at
      - coverage
      - fabric
      - id
      - is_stale
      - problems
      - ranking
      - unplaced_adapters
    Attempt:
      type: object
      properties:
        at:
          type: string
          format: date-time
        status:
          type:
          - integer
          - 'null'
          maximum: 9223372036854775807
          minimum: 0
          format: int64
          description: The HTTP status, if an answer came.
        error:
          type: string
          description: Empty if it was delivered.
    Baseline:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        revision:
          type: integer
        name:
          type: string
          maxLength: 255
        provenance:
          type: string
        state:
          enum:
          - approved
          - unapproved
          - stale
          - retired
          type: string
          description: |-
            * `approved` - approved
            * `unapproved` - unapproved
            * `stale` - stale
            * `retired` - retired
          x-spec-enum-id: bf4d340065eea4ea
        median:
          type: number
          format: double
        band:
          type: number
          format: double
        unit:
          type: string
          maxLength: 40
        sample_count:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        step_s:
          type: number
          format: double
        context:
          allOf:
          - $ref: '#/components/schemas/BaselineContext'
          readOnly: true
        taken_at:
          type: string
          format: date-time
        stale_at:
          type: string
          format: date-time
        created_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        approved_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        approved_at:
          type:
          - string
          - 'null'
          format: date-time
        retired_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        retired_reason:
          type: string
          readOnly: true
        outputs:
          type: array
          items:
            type: integer
        distributions:
          type: array
          items:
            $ref: '#/components/schemas/Distribution'
          readOnly: true
      required:
      - approved_by
      - band
      - context
      - created_by
      - distributions
      - fabric
      - id
      - median
      - name
      - outputs
      - provenance
      - retired_at
      - retired_reason
      - revision
      - sample_count
      - stale_at
      - state
      - step_s
      - taken_at
    BaselineOutputsRequest:
      type: object
      properties:
        outputs:
          type: array
          items:
            type: integer
        fabric:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 255
      required:
      - fabric
      - outputs
    BaselineQueryRequest:
      type: object
      properties:
        fabric:
          type: integer
        source:
          type: integer
        query:
          type: string
          minLength: 1
          maxLength: 4000
        name:
          type: string
          minLength: 1
          maxLength: 255
        hours:
          type: number
          format: double
          maximum: 2160
          minimum: 0.01
          description: 24, if absent.
        until:
          type: string
          format: date-time
          description: The window's end. Now, if absent.
        host_label:
          type: string
          description: instance, if absent.
        rail_label:
          type: string
          description: device, if absent.
        peer_label:
          type: string
        lower_is_better:
          type: boolean
        stated:
          $ref: '#/components/schemas/StatedContextRequest'
      required:
      - fabric
      - query
      - source
    BaselineTraceRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        column:
          type: string
          minLength: 1
          description: The heading of the throughput.
        time_zone:
          type: string
          minLength: 1
          description: For times that name no zone; UTC if absent.
        since:
          type: string
          format: date-time
          description: Earlier samples are left out.
        until:
          type: string
          format: date-time
          description: Later samples are left out.
        fabric:
          type: integer
        stated:
          $ref: '#/components/schemas/StatedContextRequest'
      required:
      - fabric
    BriefBaseline:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        revision:
          type: integer
        name:
          type: string
          maxLength: 255
        provenance:
          type: string
        state:
          enum:
          - approved
          - unapproved
          - stale
          - retired
          type: string
          description: |-
            * `approved` - approved
            * `unapproved` - unapproved
            * `stale` - stale
            * `retired` - retired
          x-spec-enum-id: bf4d340065eea4ea
        median:
          type: number
          format: double
        band:
          type: number
          format: double
        unit:
          type: string
          maxLength: 40
        sample_count:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        step_s:
          type: number
          format: double
        context:
          allOf:
          - $ref: '#/components/schemas/BaselineContext'
          readOnly: true
        taken_at:
          type: string
          format: date-time
        stale_at:
          type: string
          format: date-time
        created_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        approved_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        approved_at:
          type:
          - string
          - 'null'
          format: date-time
        retired_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        retired_reason:
          type: string
          readOnly: true
      required:
      - approved_by
      - band
      - context
      - created_by
      - fabric
      - id
      - median
      - name
      - provenance
      - retired_at
      - retired_reason
      - revision
      - sample_count
      - stale_at
      - state
      - step_s
      - taken_at
    BriefToolOutput:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        revision:
          type: integer
        host:
          type: string
          maxLength: 255
        peer:
          type: string
          maxLength: 255
        filename:
          type: string
          maxLength: 255
        format:
          type: string
          maxLength: 40
        health:
          enum:
          - healthy
          - sick
          - unknown
          type: string
          description: |-
            * `healthy` - Healthy
            * `sick` - Sick
            * `unknown` - Unknown
          x-spec-enum-id: 632f5f1f96736112
        headline:
          type: string
        provenance:
          enum:
          - measured
          - uploaded
          - simulated
          type: string
          description: |-
            * `measured` - Measured
            * `uploaded` - Uploaded
            * `simulated` - Simulated
          x-spec-enum-id: 67cec356a8240e2d
        captured_at:
          type: string
          format: date-time
        created_at:
          type: string
          format: date-time
        created_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        read_by:
          type: string
          maxLength: 100
        withdrawn_at:
          type:
          - string
          - 'null'
          format: date-time
        withdrawn_reason:
          type: string
      required:
      - captured_at
      - created_by
      - fabric
      - filename
      - format
      - health
      - id
      - provenance
      - revision
    Bundle:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        change:
          type: integer
        edition:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        digest:
          type: string
          maxLength: 64
        created_at:
          type: string
          format: date-time
      required:
      - change
      - digest
      - edition
      - id
    CapacityStep:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        at:
          type: string
          format: date-time
        state:
          enum:
          - pending
          - done
          - failed
          type: string
          description: |-
            * `pending` - Pending
            * `done` - Done
            * `failed` - Failed
          x-spec-enum-id: 6e39befb9b1c0d71
        in_doubt:
          type: boolean
        share:
          type:
          - number
          - 'null'
          format: double
          description: Of the designed capacity. Null is unknown.
        reserve:
          type:
          - number
          - 'null'
          format: double
          description: The share over the floor after the worst loss of one more spine
            or core switch.
        floor:
          type: number
          format: double
        hosts_lost:
          type:
          - integer
          - 'null'
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        revision_number:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        causes:
          type: array
          items:
            $ref: '#/components/schemas/Cause'
          readOnly: true
      required:
      - causes
      - floor
      - id
      - in_doubt
      - reserve
      - revision_number
      - share
    CaptureRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.
        Further planes go beside it.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        columns:
          type: object
          additionalProperties:
            type: string
          description: 'For a table: by field, the heading or number of its column.'
        format:
          enum:
          - fabric
          - ibdiagnet-db-csv
          - ibdiagnet-net-dump
          - ibnetdiscover
          - ibnetdiscover-ports
          - iblinkinfo
          - slurm
          - slurm-yaml
          - lldp
          - dot
          - containerlab
          - aws
          - cables
          type: string
          x-spec-enum-id: b77a20323532ed89
          description: |-
            Recognised from the content if absent.

            * `fabric` - fabric
            * `ibdiagnet-db-csv` - ibdiagnet-db-csv
            * `ibdiagnet-net-dump` - ibdiagnet-net-dump
            * `ibnetdiscover` - ibnetdiscover
            * `ibnetdiscover-ports` - ibnetdiscover-ports
            * `iblinkinfo` - iblinkinfo
            * `slurm` - slurm
            * `slurm-yaml` - slurm-yaml
            * `lldp` - lldp
            * `dot` - dot
            * `containerlab` - containerlab
            * `aws` - aws
            * `cables` - cables
        more_files:
          type: array
          items:
            $ref: '#/components/schemas/TextFile'
          description: Further planes or parts. In a multipart request, repeat `file`
            instead.
        taken_at:
          type: string
          format: date-time
          description: When it was taken, with the offset of its host's clock, as
            `date -Is` prints it.
        corrections:
          type: array
          items:
            $ref: '#/components/schemas/Correction'
          description: Roles by pattern. They become an overlay.
    Case:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        evidence:
          type: array
          items:
            $ref: '#/components/schemas/CaseEvidence'
          readOnly: true
        targets:
          type: array
          items:
            type: string
          readOnly: true
        jobs:
          type: array
          items:
            type: string
          readOnly: true
        commands:
          type: array
          items:
            type: string
          readOnly: true
        remedies:
          type: array
          items:
            type: string
          readOnly: true
        kind:
          type: string
          maxLength: 40
        subject:
          type: string
          maxLength: 600
        title:
          type: string
        recommendation:
          enum:
          - mend-subnet-manager
          - cordon
          - reboot
          - replace-host
          - replace-cable
          - mend-host
          - restart-exporter
          - investigate
          - observe
          type: string
          description: |-
            * `mend-subnet-manager` - Bring back exactly one master
            * `cordon` - Cordon, and notify the network and GPU owners
            * `reboot` - Reboot, with written approval
            * `replace-host` - Replace the adapter or the host, with written approval
            * `replace-cable` - Replace the cable or optic, with written approval
            * `mend-host` - Mend the host's settings
            * `restart-exporter` - Restore monitoring; do not cordon
            * `investigate` - Investigate
            * `observe` - Observe
          x-spec-enum-id: f9b65cd538ec5929
        fix:
          type: string
        simulated:
          type: boolean
        opened_at:
          type: string
          format: date-time
        seen_at:
          type: string
          format: date-time
        closed_at:
          type:
          - string
          - 'null'
          format: date-time
        dismissed_reason:
          type: string
        dismissal_stands:
          type: boolean
        remedy:
          type: string
          maxLength: 40
        fabric:
          type: integer
        change:
          type:
          - integer
          - 'null'
      required:
      - commands
      - evidence
      - fabric
      - fix
      - id
      - jobs
      - kind
      - recommendation
      - remedies
      - seen_at
      - simulated
      - subject
      - targets
      - title
    Change:
      type: object
      description: What an author writes. Shares are fractions. A new plan that names
        a runbook is filled in.
      properties:
        id:
          type: integer
          readOnly: true
        state:
          enum:
          - draft
          - submitted
          - approved
          - changes-requested
          - rejected
          - cancelled
          - running
          - review
          - closed
          type: string
          description: |-
            * `draft` - draft
            * `submitted` - submitted
            * `approved` - approved
            * `changes-requested` - changes-requested
            * `rejected` - rejected
            * `cancelled` - cancelled
            * `running` - running
            * `review` - review
            * `closed` - closed
          x-spec-enum-id: f4bb47940af5ba42
          readOnly: true
        rollback_state:
          type: string
          readOnly: true
          description: '`rolling-back`, `rollback-failed` or empty.'
        version:
          type: integer
          description: 'In an edit: refused unless it is still the version.'
        plan_hash:
          type: string
          readOnly: true
        purpose:
          enum:
          - maintenance
          - drill
          type: string
          description: |-
            * `maintenance` - Maintenance
            * `drill` - Drill
          x-spec-enum-id: e87113800a78a597
          readOnly: true
        simulated:
          type: boolean
          readOnly: true
        risk:
          enum:
          - low
          - medium
          - high
          - ''
          type: string
          description: |-
            * `low` - Low
            * `medium` - Medium
            * `high` - High
          x-spec-enum-id: 3cd2babd9a875ec3
          readOnly: true
        author:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        fabric:
          type: integer
        title:
          type: string
          description: Required, unless a runbook is named.
          maxLength: 200
        kind:
          enum:
          - normal
          - emergency
          - standard
          type: string
          description: |-
            * `normal` - Normal
            * `emergency` - Emergency
            * `standard` - Standard
          x-spec-enum-id: d91875b73d39f959
        targets:
          type: array
          items:
            type: string
        fixed_waves:
          type: array
          items:
            type: array
            items:
              type: string
          description: Each wave's targets, to arrange them by hand. Empty asks the
            planner.
        window_start:
          type:
          - string
          - 'null'
          format: date-time
        window_end:
          type:
          - string
          - 'null'
          format: date-time
        pauses:
          type: array
          items:
            type: array
            items:
              type: string
            maxItems: 2
            minItems: 2
          description: They divide the window into several. Each is a start and an
            end, with a time zone.
        rollback_owner:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        decision_owner:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        baseline:
          type:
          - integer
          - 'null'
          title: Pre-change baseline
          description: With live throughput the run takes its own, which must reach
            this one.
        extra_classes:
          type: array
          items:
            type: string
        class_exception:
          type: string
          description: Why classes may be mixed in this plan or its window.
          maxLength: 10000
        allowed_jobs:
          type: array
          items:
            type: string
        sacrificial_jobs:
          type: array
          items:
            type: string
        hypothesis:
          type: string
          description: What you expect, in a form that the evidence can contradict.
          maxLength: 10000
        change_class:
          enum:
          - firmware
          - topology
          - cabling
          - routing
          - host-policy
          - ''
          type: string
          description: |-
            * `firmware` - Firmware
            * `topology` - Topology
            * `cabling` - Cabling
            * `routing` - Routing
            * `host-policy` - Host Policy
          x-spec-enum-id: a1594b7167577eef
          title: Class
        driver:
          type: string
          title: Run it as
          description: simulator, manual, or a connector's name.
          maxLength: 40
        cordon_driver:
          type: string
          title: Cordon through
          description: The connector for hosts. Empty means by hand.
          maxLength: 40
        runbook:
          type:
          - string
          - 'null'
        arguments:
          type: object
          additionalProperties: {}
          description: The values that the runbook asks for, by name.
        target_version:
          type: string
          description: As the switches show it. Those that run it already are skipped.
          maxLength: 100
        floor:
          type:
          - number
          - 'null'
          format: double
          maximum: 1
          minimum: 0
          description: Empty takes the fabric's.
        reserve:
          type: string
          description: 'Survive one more failure of this kind: spine, link…'
          maxLength: 100
        canary:
          type: boolean
          title: Begin with a canary of one target
        affected_hosts:
          enum:
          - protect
          - empty
          - expose
          type: string
          description: |-
            * `protect` - None may be
            * `empty` - Cordon and empty them first
            * `expose` - Leave them in service, with sacrificial jobs only
          x-spec-enum-id: c45f06f62337e5c3
          title: Hosts cut off or degraded
        minutes_per_device:
          type: number
          format: double
          maximum: 10000
          minimum: 0.01
        decisions:
          enum:
          - canary
          - every-wave
          - never
          type: string
          description: |-
            * `canary` - After the canary
            * `every-wave` - After every wave
            * `never` - Only at the last safe time to reverse
          x-spec-enum-id: 8d84bb0880a54cba
          title: Decision points
        prechecks:
          type: string
          description: What must be true before anything is touched.
          maxLength: 10000
        work:
          type: string
          title: The work
          description: What the technician does on each target while it is out.
          maxLength: 10000
        success_measures:
          type: string
          maxLength: 10000
        abort_below:
          type:
          - number
          - 'null'
          format: double
          maximum: 1
          minimum: 0
          title: Abort threshold
          description: A share of the baseline's throughput.
        abort_conditions:
          type: string
          title: Other abort conditions
          description: What a person should abort for.
          maxLength: 10000
        rollback_steps:
          type: string
          maxLength: 10000
        rollback_minutes:
          type: number
          format: double
          maximum: 10000
          minimum: 0.01
          title: Rollback takes (minutes)
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
          description: For a real run. With none, a person watches, and a drill takes
            an uploaded trace.
        query:
          type: string
          title: Throughput query
          description: PromQL that gives one series.
          maxLength: 4000
        freshness_query:
          type: string
          title: Raw metric
          description: A selector behind the query; its scrapes date each sample.
          maxLength: 1000
        signals:
          type: object
          additionalProperties:
            type: string
          description: step-time, errors, routes, affinity, application, link-use,
            xmit-wait
        expected_alarms:
          type: array
          items:
            type: string
        guard_rules:
          type: array
          items:
            type: string
        unchecked:
          type: array
          items:
            type: string
        abort_after_s:
          type: number
          format: double
          maximum: 3600
          minimum: 0
          title: Abort after (s)
          description: How long throughput may stay under the threshold.
        stale_after_s:
          type: number
          format: double
          maximum: 3600
          minimum: 1
          title: Data is stale after (s)
        step_time_limit:
          type: number
          format: double
          maximum: 1000
          minimum: 1
          title: Step time may grow to
          description: A multiple of its baseline.
        errors_limit:
          type: number
          format: double
          maximum: 1000000000000000.0
          minimum: 0
          title: Errors may rise by
          description: Above their baseline, in the query's unit.
        step_s:
          type: number
          format: double
          maximum: 600
          minimum: 0.1
          title: Sampling step (s)
          description: No finer than the scrape interval.
        baseline_s:
          type: number
          format: double
          maximum: 86400
          minimum: 1
          title: Baseline lasts (s)
        observe_s:
          type: number
          format: double
          maximum: 86400
          minimum: 0.1
          title: Fault lasts (s)
          description: In a drill, and for each wave of a rehearsal. In maintenance,
            it is the soak.
        settle_timeout_s:
          type: number
          format: double
          maximum: 86400
          minimum: 1
          title: Recovery may take (s)
        hold_s:
          type: number
          format: double
          maximum: 86400
          minimum: 0.5
          title: Hold (s)
          description: How long throughput must stay inside the band.
        band_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Narrowest band
        band_sigmas:
          type: number
          format: double
          maximum: 100
          minimum: 0
          title: Band, in standard deviations
        min_level:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Least useful level
        max_band_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Widest band
        min_samples:
          type: integer
          maximum: 10000
          minimum: 2
          title: Fewest samples
        max_gap_steps:
          type: number
          format: double
          maximum: 1000
          minimum: 1
          title: Longest gap (steps)
        related_to:
          type:
          - integer
          - 'null'
          description: The number of a change whose redundancy freeze does not apply
            to this one.
        external_id:
          type: string
          title: Ticket
          description: Its ID in your ticket system.
          maxLength: 100
        template:
          type:
          - integer
          - 'null'
          readOnly: true
        rehearses:
          type:
          - integer
          - 'null'
          readOnly: true
        revision:
          type: integer
          readOnly: true
        occurrence_of:
          type:
          - integer
          - 'null'
          readOnly: true
        recurrence:
          oneOf:
          - $ref: '#/components/schemas/Recurrence'
          - type: 'null'
          readOnly: true
        reservations:
          type: array
          items:
            $ref: '#/components/schemas/Reservation'
          readOnly: true
        reserving_error:
          type: string
          readOnly: true
        windows:
          type: array
          items:
            type: array
            minItems: 2
            maxItems: 2
            items:
              type: string
          readOnly: true
        reverse_by:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
          description: The last safe time to reverse.
        duration_minutes:
          type: number
          format: double
          readOnly: true
        scope:
          type: array
          items:
            type: string
          readOnly: true
        waves:
          type: array
          items:
            $ref: '#/components/schemas/PlannedWave'
          readOnly: true
        steps:
          type: array
          items:
            anyOf:
            - $ref: '#/components/schemas/TakeBaseline'
            - $ref: '#/components/schemas/Act'
            - $ref: '#/components/schemas/Verify'
            - $ref: '#/components/schemas/Undo'
            - $ref: '#/components/schemas/Watch'
            - $ref: '#/components/schemas/Settle'
            - $ref: '#/components/schemas/Task'
            - $ref: '#/components/schemas/Decide'
            - $ref: '#/components/schemas/Handoff'
            discriminator:
              propertyName: kind
              mapping:
                baseline: '#/components/schemas/TakeBaseline'
                action: '#/components/schemas/Act'
                check: '#/components/schemas/Verify'
                undo: '#/components/schemas/Undo'
                watch: '#/components/schemas/Watch'
                wait-stable: '#/components/schemas/Settle'
                task: '#/components/schemas/Task'
                decision: '#/components/schemas/Decide'
                handoff: '#/components/schemas/Handoff'
          readOnly: true
        switches:
          type: array
          items:
            $ref: '#/components/schemas/SwitchProgress'
          readOnly: true
          description: Empty without a target version.
        prediction:
          anyOf:
          - $ref: '#/components/schemas/Prediction'
          - type: 'null'
          readOnly: true
        proposal:
          anyOf:
          - $ref: '#/components/schemas/Proposal'
          - type: 'null'
          readOnly: true
          description: Values for the plan, from its baseline's noise.
        rechecked_answer:
          type: string
          readOnly: true
        reviews:
          type: array
          items:
            $ref: '#/components/schemas/Review'
          readOnly: true
        overrides:
          type: array
          items:
            $ref: '#/components/schemas/Override'
          readOnly: true
        consents:
          type: array
          items:
            $ref: '#/components/schemas/Consent'
          readOnly: true
        run:
          type:
          - integer
          - 'null'
          readOnly: true
        targets_done:
          type: integer
          readOnly: true
        outcome:
          enum:
          - success
          - unproved
          - partial
          - rolled-back
          - failure
          - ''
          type: string
          description: |-
            * `success` - Success
            * `unproved` - Done, but not proved
            * `partial` - Partial success
            * `rolled-back` - Rolled Back
            * `failure` - Failure
          x-spec-enum-id: 58640233470a3680
          readOnly: true
        closing_note:
          type: string
          readOnly: true
        closed_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
      required:
      - author
      - closed_at
      - closing_note
      - consents
      - created_at
      - duration_minutes
      - fabric
      - id
      - occurrence_of
      - outcome
      - overrides
      - plan_hash
      - prediction
      - proposal
      - purpose
      - rechecked_answer
      - recurrence
      - rehearses
      - reservations
      - reserving_error
      - reverse_by
      - reviews
      - revision
      - risk
      - rollback_state
      - run
      - scope
      - simulated
      - state
      - steps
      - switches
      - targets_done
      - template
      - waves
      - windows
    ChangeBrief:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        title:
          type: string
          maxLength: 200
        fabric:
          type: integer
        state:
          enum:
          - draft
          - submitted
          - approved
          - changes-requested
          - rejected
          - cancelled
          - running
          - review
          - closed
          type: string
          description: |-
            * `draft` - draft
            * `submitted` - submitted
            * `approved` - approved
            * `changes-requested` - changes-requested
            * `rejected` - rejected
            * `cancelled` - cancelled
            * `running` - running
            * `review` - review
            * `closed` - closed
          x-spec-enum-id: f4bb47940af5ba42
          readOnly: true
        simulated:
          type: boolean
        window_start:
          type:
          - string
          - 'null'
          format: date-time
      required:
      - fabric
      - id
      - simulated
      - state
      - title
    ChangeRequest:
      type: object
      description: What an author writes. Shares are fractions. A new plan that names
        a runbook is filled in.
      properties:
        version:
          type: integer
          description: 'In an edit: refused unless it is still the version.'
        fabric:
          type: integer
        title:
          type: string
          minLength: 1
          description: Required, unless a runbook is named.
          maxLength: 200
        kind:
          enum:
          - normal
          - emergency
          - standard
          type: string
          description: |-
            * `normal` - Normal
            * `emergency` - Emergency
            * `standard` - Standard
          x-spec-enum-id: d91875b73d39f959
        targets:
          type: array
          items:
            type: string
            minLength: 1
        fixed_waves:
          type: array
          items:
            type: array
            items:
              type: string
              minLength: 1
          description: Each wave's targets, to arrange them by hand. Empty asks the
            planner.
        window_start:
          type:
          - string
          - 'null'
          format: date-time
        window_end:
          type:
          - string
          - 'null'
          format: date-time
        pauses:
          type: array
          items:
            type: array
            items:
              type: string
              minLength: 1
            maxItems: 2
            minItems: 2
          description: They divide the window into several. Each is a start and an
            end, with a time zone.
        rollback_owner:
          type:
          - string
          - 'null'
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        decision_owner:
          type:
          - string
          - 'null'
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        baseline:
          type:
          - integer
          - 'null'
          title: Pre-change baseline
          description: With live throughput the run takes its own, which must reach
            this one.
        extra_classes:
          type: array
          items:
            type: string
            minLength: 1
        class_exception:
          type: string
          description: Why classes may be mixed in this plan or its window.
          maxLength: 10000
        allowed_jobs:
          type: array
          items:
            type: string
            minLength: 1
        sacrificial_jobs:
          type: array
          items:
            type: string
            minLength: 1
        hypothesis:
          type: string
          description: What you expect, in a form that the evidence can contradict.
          maxLength: 10000
        change_class:
          enum:
          - firmware
          - topology
          - cabling
          - routing
          - host-policy
          - ''
          type: string
          description: |-
            * `firmware` - Firmware
            * `topology` - Topology
            * `cabling` - Cabling
            * `routing` - Routing
            * `host-policy` - Host Policy
          x-spec-enum-id: a1594b7167577eef
          title: Class
        driver:
          type: string
          minLength: 1
          title: Run it as
          description: simulator, manual, or a connector's name.
          maxLength: 40
        cordon_driver:
          type: string
          title: Cordon through
          description: The connector for hosts. Empty means by hand.
          maxLength: 40
        runbook:
          type:
          - string
          - 'null'
        arguments:
          type: object
          additionalProperties: {}
          description: The values that the runbook asks for, by name.
        target_version:
          type: string
          description: As the switches show it. Those that run it already are skipped.
          maxLength: 100
        floor:
          type:
          - number
          - 'null'
          format: double
          maximum: 1
          minimum: 0
          description: Empty takes the fabric's.
        reserve:
          type: string
          description: 'Survive one more failure of this kind: spine, link…'
          maxLength: 100
        canary:
          type: boolean
          title: Begin with a canary of one target
        affected_hosts:
          enum:
          - protect
          - empty
          - expose
          type: string
          description: |-
            * `protect` - None may be
            * `empty` - Cordon and empty them first
            * `expose` - Leave them in service, with sacrificial jobs only
          x-spec-enum-id: c45f06f62337e5c3
          title: Hosts cut off or degraded
        minutes_per_device:
          type: number
          format: double
          maximum: 10000
          minimum: 0.01
        decisions:
          enum:
          - canary
          - every-wave
          - never
          type: string
          description: |-
            * `canary` - After the canary
            * `every-wave` - After every wave
            * `never` - Only at the last safe time to reverse
          x-spec-enum-id: 8d84bb0880a54cba
          title: Decision points
        prechecks:
          type: string
          description: What must be true before anything is touched.
          maxLength: 10000
        work:
          type: string
          title: The work
          description: What the technician does on each target while it is out.
          maxLength: 10000
        success_measures:
          type: string
          maxLength: 10000
        abort_below:
          type:
          - number
          - 'null'
          format: double
          maximum: 1
          minimum: 0
          title: Abort threshold
          description: A share of the baseline's throughput.
        abort_conditions:
          type: string
          title: Other abort conditions
          description: What a person should abort for.
          maxLength: 10000
        rollback_steps:
          type: string
          maxLength: 10000
        rollback_minutes:
          type: number
          format: double
          maximum: 10000
          minimum: 0.01
          title: Rollback takes (minutes)
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
          description: For a real run. With none, a person watches, and a drill takes
            an uploaded trace.
        query:
          type: string
          title: Throughput query
          description: PromQL that gives one series.
          maxLength: 4000
        freshness_query:
          type: string
          title: Raw metric
          description: A selector behind the query; its scrapes date each sample.
          maxLength: 1000
        signals:
          type: object
          additionalProperties:
            type: string
            minLength: 1
          description: step-time, errors, routes, affinity, application, link-use,
            xmit-wait
        expected_alarms:
          type: array
          items:
            type: string
            minLength: 1
        guard_rules:
          type: array
          items:
            type: string
            minLength: 1
        unchecked:
          type: array
          items:
            type: string
            minLength: 1
        abort_after_s:
          type: number
          format: double
          maximum: 3600
          minimum: 0
          title: Abort after (s)
          description: How long throughput may stay under the threshold.
        stale_after_s:
          type: number
          format: double
          maximum: 3600
          minimum: 1
          title: Data is stale after (s)
        step_time_limit:
          type: number
          format: double
          maximum: 1000
          minimum: 1
          title: Step time may grow to
          description: A multiple of its baseline.
        errors_limit:
          type: number
          format: double
          maximum: 1000000000000000.0
          minimum: 0
          title: Errors may rise by
          description: Above their baseline, in the query's unit.
        step_s:
          type: number
          format: double
          maximum: 600
          minimum: 0.1
          title: Sampling step (s)
          description: No finer than the scrape interval.
        baseline_s:
          type: number
          format: double
          maximum: 86400
          minimum: 1
          title: Baseline lasts (s)
        observe_s:
          type: number
          format: double
          maximum: 86400
          minimum: 0.1
          title: Fault lasts (s)
          description: In a drill, and for each wave of a rehearsal. In maintenance,
            it is the soak.
        settle_timeout_s:
          type: number
          format: double
          maximum: 86400
          minimum: 1
          title: Recovery may take (s)
        hold_s:
          type: number
          format: double
          maximum: 86400
          minimum: 0.5
          title: Hold (s)
          description: How long throughput must stay inside the band.
        band_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Narrowest band
        band_sigmas:
          type: number
          format: double
          maximum: 100
          minimum: 0
          title: Band, in standard deviations
        min_level:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Least useful level
        max_band_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Widest band
        min_samples:
          type: integer
          maximum: 10000
          minimum: 2
          title: Fewest samples
        max_gap_steps:
          type: number
          format: double
          maximum: 1000
          minimum: 1
          title: Longest gap (steps)
        related_to:
          type:
          - integer
          - 'null'
          description: The number of a change whose redundancy freeze does not apply
            to this one.
        external_id:
          type: string
          title: Ticket
          description: Its ID in your ticket system.
          maxLength: 100
      required:
      - fabric
    Channel:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        url_variable:
          type: string
          description: The environment variable, FABRICOPS_TOKEN_…, that holds its
            Apprise URL.
          pattern: ^FABRICOPS_TOKEN_[A-Za-z0-9_]+$
          maxLength: 100
        topics:
          type: array
          items:
            enum:
            - approval
            - handoff
            - abort
            - rollback-failed
            - blocked
            - at-risk
            - follow-up
            type: string
            description: |-
              * `approval` - An approval is due
              * `handoff` - A handoff waits
              * `abort` - A run aborts
              * `rollback-failed` - A rollback fails
              * `blocked` - The gate turns against an approved or running change
              * `at-risk` - Faults put a fabric at risk
              * `follow-up` - An action from a drill is given, or is overdue
            x-spec-enum-id: 9b8bf36f490438bf
          description: Empty means all.
        team:
          type:
          - string
          - 'null'
        is_active:
          type: boolean
          title: Active
      required:
      - id
      - name
      - url_variable
    ChannelRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url_variable:
          type: string
          minLength: 1
          description: The environment variable, FABRICOPS_TOKEN_…, that holds its
            Apprise URL.
          pattern: ^FABRICOPS_TOKEN_[A-Za-z0-9_]+$
          maxLength: 100
        topics:
          type: array
          items:
            enum:
            - approval
            - handoff
            - abort
            - rollback-failed
            - blocked
            - at-risk
            - follow-up
            type: string
            description: |-
              * `approval` - An approval is due
              * `handoff` - A handoff waits
              * `abort` - A run aborts
              * `rollback-failed` - A rollback fails
              * `blocked` - The gate turns against an approved or running change
              * `at-risk` - Faults put a fabric at risk
              * `follow-up` - An action from a drill is given, or is overdue
            x-spec-enum-id: 9b8bf36f490438bf
          description: Empty means all.
        team:
          type:
          - string
          - 'null'
          minLength: 1
        is_active:
          type: boolean
          title: Active
      required:
      - name
      - url_variable
    CloseRequest:
      type: object
      properties:
        outcome:
          enum:
          - success
          - unproved
          - partial
          - rolled-back
          - failure
          type: string
          description: |-
            * `success` - Success
            * `unproved` - Done, but not proved
            * `partial` - Partial success
            * `rolled-back` - Rolled Back
            * `failure` - Failure
          x-spec-enum-id: 58640233470a3680
        note:
          type: string
          maxLength: 10000
      required:
      - outcome
    CommentRequest:
      type: object
      properties:
        comment:
          type: string
          minLength: 1
          maxLength: 10000
        plan_hash:
          type: string
          minLength: 1
      required:
      - comment
    Connection:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 40
          pattern: ^[-a-zA-Z0-9_]+$
        kind:
          enum:
          - servicenow
          - jira-cloud
          - jira-data-center
          type: string
          description: |-
            * `servicenow` - ServiceNow
            * `jira-cloud` - Jira Cloud
            * `jira-data-center` - Jira Data Center
          x-spec-enum-id: 947bef6d2d1fad06
        url:
          type: string
          description: Such as https://example.service-now.com
          maxLength: 1000
        username:
          type: string
          description: In Jira Cloud, the e-mail address. Empty sends a bearer token.
          maxLength: 200
        token_variable:
          type: string
          description: The environment variable, FABRICOPS_TOKEN_…, that holds the
            password or the token.
          pattern: ^FABRICOPS_TOKEN_[A-Za-z0-9_]+$
          maxLength: 100
        callback_variable:
          description: The environment variable, FABRICOPS_TOKEN_…, that holds the
            secret of callbacks; without one, tickets are only polled.
          anyOf:
          - type: string
            pattern: ^FABRICOPS_TOKEN_[A-Za-z0-9_]+$
            maxLength: 100
          - type: string
            maxLength: 0
        project:
          description: Jira's project key, or ServiceNow's assignment group.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        issue_type:
          description: Jira only. Empty means Change.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        start_field:
          description: The window's start, such as customfield_10043. In ServiceNow,
            empty means start_date.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        end_field:
          description: The window's end. In ServiceNow, empty means end_date.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        states:
          type: object
          additionalProperties:
            type: string
          description: The ticket's state for each of a change's, where it differs
            from the default.
        plan_fields:
          type: object
          additionalProperties:
            type: string
          description: The ticket's field for any of configuration_items, risk, implementation_plan,
            backout_plan, test_plan. An empty name writes none.
        risks:
          type: object
          additionalProperties:
            type: string
          description: What the ticket's risk field holds for low, medium and high,
            where it differs from the default.
        is_automatic:
          type: boolean
          title: Automatic
          description: Link each real change that names a ticket, and create one for
            each that is submitted without.
        is_active:
          type: boolean
          title: Active
        account:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
      required:
      - account
      - id
      - kind
      - name
      - token_variable
      - url
    ConnectionRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 40
          pattern: ^[-a-zA-Z0-9_]+$
        kind:
          enum:
          - servicenow
          - jira-cloud
          - jira-data-center
          type: string
          description: |-
            * `servicenow` - ServiceNow
            * `jira-cloud` - Jira Cloud
            * `jira-data-center` - Jira Data Center
          x-spec-enum-id: 947bef6d2d1fad06
        url:
          type: string
          minLength: 1
          description: Such as https://example.service-now.com
          maxLength: 1000
        username:
          type: string
          description: In Jira Cloud, the e-mail address. Empty sends a bearer token.
          maxLength: 200
        token_variable:
          type: string
          minLength: 1
          description: The environment variable, FABRICOPS_TOKEN_…, that holds the
            password or the token.
          pattern: ^FABRICOPS_TOKEN_[A-Za-z0-9_]+$
          maxLength: 100
        callback_variable:
          description: The environment variable, FABRICOPS_TOKEN_…, that holds the
            secret of callbacks; without one, tickets are only polled.
          anyOf:
          - type: string
            pattern: ^FABRICOPS_TOKEN_[A-Za-z0-9_]+$
            maxLength: 100
          - type: string
            maxLength: 0
        project:
          description: Jira's project key, or ServiceNow's assignment group.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        issue_type:
          description: Jira only. Empty means Change.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        start_field:
          description: The window's start, such as customfield_10043. In ServiceNow,
            empty means start_date.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        end_field:
          description: The window's end. In ServiceNow, empty means end_date.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        states:
          type: object
          additionalProperties:
            type: string
          description: The ticket's state for each of a change's, where it differs
            from the default.
        plan_fields:
          type: object
          additionalProperties:
            type: string
          description: The ticket's field for any of configuration_items, risk, implementation_plan,
            backout_plan, test_plan. An empty name writes none.
        risks:
          type: object
          additionalProperties:
            type: string
          description: What the ticket's risk field holds for low, medium and high,
            where it differs from the default.
        is_automatic:
          type: boolean
          title: Automatic
          description: Link each real change that names a ticket, and create one for
            each that is submitted without.
        is_active:
          type: boolean
          title: Active
      required:
      - kind
      - name
      - token_variable
      - url
    Connector:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          description: Plans choose it by this name.
          maxLength: 40
          pattern: ^[-a-zA-Z0-9_]+$
        driver:
          type: string
          maxLength: 40
        settings: {}
        fabrics:
          type: array
          items:
            type: integer
          description: The fabrics whose plans and probes may use it.
        fabric:
          type:
          - integer
          - 'null'
          description: 'For a scheduler: the fabric whose job list it keeps.'
        jobs_read_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        jobs_error:
          type: string
          readOnly: true
        is_being_tested:
          type: boolean
          readOnly: true
        tested_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        test_results:
          readOnly: true
      required:
      - driver
      - id
      - is_being_tested
      - jobs_error
      - jobs_read_at
      - name
      - test_results
      - tested_at
    ConnectorRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: Plans choose it by this name.
          maxLength: 40
          pattern: ^[-a-zA-Z0-9_]+$
        driver:
          type: string
          minLength: 1
          maxLength: 40
        settings: {}
        fabrics:
          type: array
          items:
            type: integer
          description: The fabrics whose plans and probes may use it.
        fabric:
          type:
          - integer
          - 'null'
          description: 'For a scheduler: the fabric whose job list it keeps.'
      required:
      - driver
      - name
    Consent:
      type: object
      properties:
        subject:
          type: string
          maxLength: 220
        statement:
          type: string
        given_by:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        version:
          type: integer
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        lapse:
          enum:
          - ''
          - disabled
          - edited
          - role
          - withdrawn
          readOnly: true
          description: Why it no longer counts. Empty while it does.
      required:
      - created_at
      - given_by
      - lapse
      - statement
      - subject
      - version
    ConsentRequest:
      type: object
      properties:
        subject:
          type: string
          minLength: 1
          maxLength: 220
        statement:
          type: string
          minLength: 1
        plan_hash:
          type: string
          writeOnly: true
          minLength: 1
          description: The hash of the plan that was read.
      required:
      - plan_hash
      - statement
      - subject
    Delivery:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        event:
          type: integer
        action:
          type: string
        webhook:
          type:
          - integer
          - 'null'
        channel:
          type:
          - integer
          - 'null'
        recipient:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        state:
          enum:
          - pending
          - delivered
          - failed
          type: string
          description: |-
            * `pending` - Pending
            * `delivered` - Delivered
            * `failed` - Failed
          x-spec-enum-id: 99733768b07b9048
        due_at:
          type:
          - string
          - 'null'
          format: date-time
        body:
          type: string
        attempts:
          type: array
          items:
            $ref: '#/components/schemas/Attempt'
      required:
      - action
      - attempts
      - body
      - event
      - id
      - recipient
    DesignChoiceRequest:
      type: object
      properties:
        revision:
          type:
          - integer
          - 'null'
          description: A revision's id, or null for the newest capture.
      required:
      - revision
    DomainResult:
      type: object
      properties:
        domain:
          type: string
        kind:
          type: string
        verdict:
          enum:
          - outage
          - drain-jobs
          - unknown
          - degraded
          - healthy
          type: string
          description: |-
            * `outage` - outage
            * `drain-jobs` - drain-jobs
            * `unknown` - unknown
            * `degraded` - degraded
            * `healthy` - healthy
          x-spec-enum-id: b0b5adcb6e757f3a
        hosts_lost:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        hosts_degraded:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        storage_lost:
          type: integer
        switches_down:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        links_down:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        impact:
          allOf:
          - $ref: '#/components/schemas/Impact'
          readOnly: true
      required:
      - domain
      - hosts_degraded
      - hosts_lost
      - impact
      - kind
      - links_down
      - storage_lost
      - switches_down
      - verdict
    Drill:
      type: object
      description: Its plan is submitted, approved and started as the change of the
        same number.
      properties:
        id:
          type: integer
        change:
          type: integer
        title:
          type: string
        fabric:
          type: integer
        state:
          type: string
        plan_hash:
          type: string
        run:
          type:
          - integer
          - 'null'
        simulated:
          type: boolean
        provenance:
          type:
          - string
          - 'null'
        scope:
          type: array
          items:
            type: string
          readOnly: true
        predicted_level:
          type:
          - number
          - 'null'
          format: double
        verdict:
          enum:
          - passed
          - failed
          - aborted
          - inconclusive
          - awaiting-trace
          - ''
          type: string
          description: |-
            * `passed` - Passed
            * `failed` - Failed
            * `aborted` - Aborted
            * `inconclusive` - Inconclusive
            * `awaiting-trace` - Awaiting Trace
          x-spec-enum-id: 05305c60c39ea629
        reasons:
          type: array
          items:
            type: string
          readOnly: true
        marks:
          anyOf:
          - $ref: '#/components/schemas/Marks'
          - type: 'null'
          readOnly: true
        marks_typed_in:
          type: boolean
        recovery:
          anyOf:
          - $ref: '#/components/schemas/Recovery'
          - type: 'null'
          readOnly: true
        envelope:
          type: array
          items:
            $ref: '#/components/schemas/AspectResult'
          readOnly: true
        lost_seconds:
          type:
          - number
          - 'null'
          format: double
        findings:
          type: string
        reviewed_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        reviewed_at:
          type:
          - string
          - 'null'
          format: date-time
      required:
      - change
      - envelope
      - fabric
      - id
      - marks
      - plan_hash
      - predicted_level
      - provenance
      - reasons
      - recovery
      - reviewed_by
      - run
      - scope
      - simulated
      - state
      - title
    DrillPlanRequest:
      type: object
      description: A plan. The title, window, class, prechecks, success measures and
        rollback steps have defaults.
      properties:
        fabric:
          type: integer
        title:
          type: string
          minLength: 1
          maxLength: 200
        kind:
          enum:
          - normal
          - emergency
          - standard
          type: string
          description: |-
            * `normal` - Normal
            * `emergency` - Emergency
            * `standard` - Standard
          x-spec-enum-id: d91875b73d39f959
        targets:
          type: array
          items:
            type: string
            minLength: 1
        fixed_waves:
          type: array
          items:
            type: array
            items:
              type: string
              minLength: 1
          description: Each wave's targets, to arrange them by hand. Empty asks the
            planner.
        window_start:
          type:
          - string
          - 'null'
          format: date-time
        window_end:
          type:
          - string
          - 'null'
          format: date-time
        pauses:
          type: array
          items:
            type: array
            items:
              type: string
              minLength: 1
            maxItems: 2
            minItems: 2
          description: They divide the window into several. Each is a start and an
            end, with a time zone.
        rollback_owner:
          type:
          - string
          - 'null'
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        decision_owner:
          type:
          - string
          - 'null'
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        baseline:
          type:
          - integer
          - 'null'
          title: Pre-change baseline
          description: With live throughput the run takes its own, which must reach
            this one.
        extra_classes:
          type: array
          items:
            type: string
            minLength: 1
        class_exception:
          type: string
          description: Why classes may be mixed in this plan or its window.
          maxLength: 10000
        allowed_jobs:
          type: array
          items:
            type: string
            minLength: 1
        sacrificial_jobs:
          type: array
          items:
            type: string
            minLength: 1
        hypothesis:
          type: string
          description: What you expect, in a form that the evidence can contradict.
          maxLength: 10000
        change_class:
          enum:
          - firmware
          - topology
          - cabling
          - routing
          - host-policy
          - ''
          type: string
          description: |-
            * `firmware` - Firmware
            * `topology` - Topology
            * `cabling` - Cabling
            * `routing` - Routing
            * `host-policy` - Host Policy
          x-spec-enum-id: a1594b7167577eef
          title: Class
        driver:
          type: string
          minLength: 1
          title: Run it as
          description: simulator, manual, or a connector's name.
          maxLength: 40
        cordon_driver:
          type: string
          title: Cordon through
          description: The connector for hosts. Empty means by hand.
          maxLength: 40
        runbook:
          type:
          - string
          - 'null'
        arguments:
          type: object
          additionalProperties: {}
          description: The values that the runbook asks for, by name.
        target_version:
          type: string
          description: As the switches show it. Those that run it already are skipped.
          maxLength: 100
        floor:
          type:
          - number
          - 'null'
          format: double
          maximum: 1
          minimum: 0
          description: Empty takes the fabric's.
        reserve:
          type: string
          description: 'Survive one more failure of this kind: spine, link…'
          maxLength: 100
        canary:
          type: boolean
          title: Begin with a canary of one target
        affected_hosts:
          enum:
          - protect
          - empty
          - expose
          type: string
          description: |-
            * `protect` - None may be
            * `empty` - Cordon and empty them first
            * `expose` - Leave them in service, with sacrificial jobs only
          x-spec-enum-id: c45f06f62337e5c3
          title: Hosts cut off or degraded
        minutes_per_device:
          type: number
          format: double
          maximum: 10000
          minimum: 0.01
        decisions:
          enum:
          - canary
          - every-wave
          - never
          type: string
          description: |-
            * `canary` - After the canary
            * `every-wave` - After every wave
            * `never` - Only at the last safe time to reverse
          x-spec-enum-id: 8d84bb0880a54cba
          title: Decision points
        prechecks:
          type: string
          description: What must be true before anything is touched.
          maxLength: 10000
        work:
          type: string
          title: The work
          description: What the technician does on each target while it is out.
          maxLength: 10000
        success_measures:
          type: string
          maxLength: 10000
        abort_below:
          type:
          - number
          - 'null'
          format: double
          maximum: 1
          minimum: 0
          title: Abort threshold
          description: A share of the baseline's throughput.
        abort_conditions:
          type: string
          title: Other abort conditions
          description: What a person should abort for.
          maxLength: 10000
        rollback_steps:
          type: string
          maxLength: 10000
        rollback_minutes:
          type: number
          format: double
          maximum: 10000
          minimum: 0.01
          title: Rollback takes (minutes)
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
          description: For a real run. With none, a person watches, and a drill takes
            an uploaded trace.
        query:
          type: string
          title: Throughput query
          description: PromQL that gives one series.
          maxLength: 4000
        freshness_query:
          type: string
          title: Raw metric
          description: A selector behind the query; its scrapes date each sample.
          maxLength: 1000
        signals:
          type: object
          additionalProperties:
            type: string
            minLength: 1
          description: step-time, errors, routes, affinity, application, link-use,
            xmit-wait
        expected_alarms:
          type: array
          items:
            type: string
            minLength: 1
        guard_rules:
          type: array
          items:
            type: string
            minLength: 1
        unchecked:
          type: array
          items:
            type: string
            minLength: 1
        abort_after_s:
          type: number
          format: double
          maximum: 3600
          minimum: 0
          title: Abort after (s)
          description: How long throughput may stay under the threshold.
        stale_after_s:
          type: number
          format: double
          maximum: 3600
          minimum: 1
          title: Data is stale after (s)
        step_time_limit:
          type: number
          format: double
          maximum: 1000
          minimum: 1
          title: Step time may grow to
          description: A multiple of its baseline.
        errors_limit:
          type: number
          format: double
          maximum: 1000000000000000.0
          minimum: 0
          title: Errors may rise by
          description: Above their baseline, in the query's unit.
        step_s:
          type: number
          format: double
          maximum: 600
          minimum: 0.1
          title: Sampling step (s)
          description: No finer than the scrape interval.
        baseline_s:
          type: number
          format: double
          maximum: 86400
          minimum: 1
          title: Baseline lasts (s)
        observe_s:
          type: number
          format: double
          maximum: 86400
          minimum: 0.1
          title: Fault lasts (s)
          description: In a drill, and for each wave of a rehearsal. In maintenance,
            it is the soak.
        settle_timeout_s:
          type: number
          format: double
          maximum: 86400
          minimum: 1
          title: Recovery may take (s)
        hold_s:
          type: number
          format: double
          maximum: 86400
          minimum: 0.5
          title: Hold (s)
          description: How long throughput must stay inside the band.
        band_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Narrowest band
        band_sigmas:
          type: number
          format: double
          maximum: 100
          minimum: 0
          title: Band, in standard deviations
        min_level:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Least useful level
        max_band_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Widest band
        min_samples:
          type: integer
          maximum: 10000
          minimum: 2
          title: Fewest samples
        max_gap_steps:
          type: number
          format: double
          maximum: 1000
          minimum: 1
          title: Longest gap (steps)
        related_to:
          type:
          - integer
          - 'null'
          description: The number of a change whose redundancy freeze does not apply
            to this one.
        external_id:
          type: string
          title: Ticket
          description: Its ID in your ticket system.
          maxLength: 100
      required:
      - fabric
      - targets
    DrillReport:
      type: object
      description: Its plan is submitted, approved and started as the change of the
        same number.
      properties:
        id:
          type: integer
        change:
          type: integer
        title:
          type: string
        fabric:
          type: integer
        state:
          type: string
        plan_hash:
          type: string
        run:
          type:
          - integer
          - 'null'
        simulated:
          type: boolean
        provenance:
          type:
          - string
          - 'null'
        scope:
          type: array
          items:
            type: string
          readOnly: true
        predicted_level:
          type:
          - number
          - 'null'
          format: double
        verdict:
          enum:
          - passed
          - failed
          - aborted
          - inconclusive
          - awaiting-trace
          - ''
          type: string
          description: |-
            * `passed` - Passed
            * `failed` - Failed
            * `aborted` - Aborted
            * `inconclusive` - Inconclusive
            * `awaiting-trace` - Awaiting Trace
          x-spec-enum-id: 05305c60c39ea629
        reasons:
          type: array
          items:
            type: string
          readOnly: true
        marks:
          anyOf:
          - $ref: '#/components/schemas/Marks'
          - type: 'null'
          readOnly: true
        marks_typed_in:
          type: boolean
        recovery:
          anyOf:
          - $ref: '#/components/schemas/Recovery'
          - type: 'null'
          readOnly: true
        envelope:
          type: array
          items:
            $ref: '#/components/schemas/AspectResult'
          readOnly: true
        lost_seconds:
          type:
          - number
          - 'null'
          format: double
        findings:
          type: string
        reviewed_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        reviewed_at:
          type:
          - string
          - 'null'
          format: date-time
        timeline:
          type: array
          items:
            $ref: '#/components/schemas/Milestone'
          readOnly: true
        handoffs:
          type: array
          items:
            $ref: '#/components/schemas/HandoffDelay'
          readOnly: true
        gpu_hours_lost:
          anyOf:
          - type: number
          - type: 'null'
          readOnly: true
        drift:
          type: array
          items:
            $ref: '#/components/schemas/Departure'
          readOnly: true
        runbook_neglected:
          type: boolean
          readOnly: true
      required:
      - change
      - drift
      - envelope
      - fabric
      - gpu_hours_lost
      - handoffs
      - id
      - marks
      - plan_hash
      - predicted_level
      - provenance
      - reasons
      - recovery
      - reviewed_by
      - run
      - runbook_neglected
      - scope
      - simulated
      - state
      - timeline
      - title
    DrillReviewRequest:
      type: object
      properties:
        findings:
          type: string
          maxLength: 10000
      required:
      - findings
    DrillTraceRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        column:
          type: string
          minLength: 1
          description: The heading of the throughput.
        time_zone:
          type: string
          minLength: 1
          description: For times that name no zone; UTC if absent.
        fault_at:
          type: string
          format: date-time
        repair_at:
          type: string
          format: date-time
    Event:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        at:
          type: string
          format: date-time
        actor:
          type: string
          description: Empty where FabricOps itself acted.
        action:
          type: string
          maxLength: 64
        subject_type:
          type: string
          maxLength: 32
        subject_id:
          type: integer
          maximum: 9223372036854775807
          minimum: -9223372036854775808
          format: int64
        summary:
          type: string
        data: {}
      required:
      - action
      - actor
      - data
      - id
      - subject_id
      - subject_type
      - summary
    Evidence:
      type: object
      properties:
        kind:
          enum:
          - check
          - signal
          - alarm
          - table
          - before
          - errors-before
          - routes-before
          - links-after
          - versions-after
          - errors-after
          type: string
          description: |-
            * `check` - Check
            * `signal` - Signal
            * `alarm` - Alarm
            * `table` - Table
            * `before` - Before
            * `errors-before` - Errors Before
            * `routes-before` - Routes Before
            * `links-after` - Links After
            * `versions-after` - Versions After
            * `errors-after` - Errors After
          x-spec-enum-id: a4ee05e1634364ae
        title:
          type: string
        at:
          type: string
          format: date-time
        ok:
          type:
          - boolean
          - 'null'
        provenance:
          type: string
          maxLength: 20
        proves: {}
        detail:
          type: string
        data: {}
      required:
      - kind
      - provenance
      - title
    Fabric:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        technology:
          enum:
          - infiniband
          - roce
          - efa
          - ''
          type: string
          x-spec-enum-id: 579cfcae4a61bec8
          description: |-
            On InfiniBand the gate looks for a subnet manager.

            * `infiniband` - InfiniBand
            * `roce` - RoCE
            * `efa` - EFA
        routing:
          enum:
          - adaptive
          - static
          - ecmp
          - ''
          type: string
          x-spec-enum-id: 4fec44fed95868d3
          description: |-
            If empty, what the fabric's files say. Where they do not, InfiniBand is judged both as static and as adaptive.

            * `adaptive` - Adaptive, as with ar_updn and ar_ftree
            * `static` - Static, as with minhop, updn and ftree
            * `ecmp` - ECMP, as on Ethernet
        floor:
          type: number
          format: double
          maximum: 1
          minimum: 0
          description: The share of healthy capacity that must be left.
        max_topology_age_days:
          type: integer
          maximum: 3650
          minimum: 1
          description: The gate does not trust an older topology.
        max_baseline_age_days:
          type: integer
          maximum: 3650
          minimum: 1
          description: The gate does not trust an older baseline.
        outside_hosts:
          type: string
          description: 'Hosts that run jobs and are not on this fabric: cpu*, login[1-4]'
          maxLength: 200000
        jobs_listed_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        archived_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        verified_at:
          type: string
          format: date-time
          readOnly: true
        doubt:
          type: string
          readOnly: true
        has_design:
          type: boolean
          readOnly: true
          description: Every fabric has one.
        revision:
          allOf:
          - $ref: '#/components/schemas/Revision'
          readOnly: true
        newest_revision:
          type:
          - integer
          - 'null'
          readOnly: true
      required:
      - archived_at
      - doubt
      - has_design
      - id
      - jobs_listed_at
      - name
      - newest_revision
      - revision
      - verified_at
    FabricDashboard:
      type: object
      properties:
        capacity:
          allOf:
          - $ref: '#/components/schemas/CapacityNow'
          readOnly: true
        around:
          allOf:
          - $ref: '#/components/schemas/Surroundings'
          readOnly: true
        runs:
          type: array
          items:
            $ref: '#/components/schemas/RunBrief'
        changes:
          type: array
          items:
            $ref: '#/components/schemas/ChangeBrief'
      required:
      - around
      - capacity
      - changes
      - runs
    Fault:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        name:
          type: string
          title: Failure
          description: A device, DEVICE:PORT or KIND:NAME
          maxLength: 600
        gbps:
          type:
          - number
          - 'null'
          format: double
          title: Gb/s, if only slow
          description: The rate of a slow link. Empty means down.
        rate_unknown:
          type: boolean
          readOnly: true
        note:
          type: string
          maxLength: 500
        origin:
          enum:
          - reported
          - drift
          - connector
          - source
          type: string
          description: |-
            * `reported` - Reported
            * `drift` - Drift
            * `connector` - Connector
            * `source` - Source
          x-spec-enum-id: ee25d8ab8eb45553
          readOnly: true
        seen_by:
          type: string
          readOnly: true
        unmatched:
          type: boolean
          readOnly: true
        opened_at:
          type: string
          format: date-time
          readOnly: true
        cleared_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
      required:
      - cleared_at
      - fabric
      - id
      - name
      - opened_at
      - origin
      - rate_unknown
      - seen_by
      - unmatched
    FaultRequest:
      type: object
      properties:
        fabric:
          type: integer
        name:
          type: string
          minLength: 1
          title: Failure
          description: A device, DEVICE:PORT or KIND:NAME
          maxLength: 600
        gbps:
          type:
          - number
          - 'null'
          format: double
          title: Gb/s, if only slow
          description: The rate of a slow link. Empty means down.
        note:
          type: string
          maxLength: 500
      required:
      - fabric
      - name
    FilesRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.
        Further planes go beside it.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        columns:
          type: object
          additionalProperties:
            type: string
          description: 'For a table: by field, the heading or number of its column.'
        format:
          enum:
          - fabric
          - ibdiagnet-db-csv
          - ibdiagnet-net-dump
          - ibnetdiscover
          - ibnetdiscover-ports
          - iblinkinfo
          - slurm
          - slurm-yaml
          - lldp
          - dot
          - containerlab
          - aws
          - cables
          type: string
          x-spec-enum-id: b77a20323532ed89
          description: |-
            Recognised from the content if absent.

            * `fabric` - fabric
            * `ibdiagnet-db-csv` - ibdiagnet-db-csv
            * `ibdiagnet-net-dump` - ibdiagnet-net-dump
            * `ibnetdiscover` - ibnetdiscover
            * `ibnetdiscover-ports` - ibnetdiscover-ports
            * `iblinkinfo` - iblinkinfo
            * `slurm` - slurm
            * `slurm-yaml` - slurm-yaml
            * `lldp` - lldp
            * `dot` - dot
            * `containerlab` - containerlab
            * `aws` - aws
            * `cables` - cables
        more_files:
          type: array
          items:
            $ref: '#/components/schemas/TextFile'
          description: Further planes or parts. In a multipart request, repeat `file`
            instead.
        taken_at:
          type: string
          format: date-time
          description: When it was taken, with the offset of its host's clock, as
            `date -Is` prints it.
    FleetDashboard:
      type: object
      properties:
        fabrics:
          type: array
          items:
            $ref: '#/components/schemas/FabricStanding'
          readOnly: true
        slos:
          type: array
          items:
            $ref: '#/components/schemas/SloBrief'
        outcomes:
          allOf:
          - $ref: '#/components/schemas/ChangeOutcomes'
          readOnly: true
      required:
      - fabrics
      - outcomes
      - slos
    FollowUp:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        drill:
          type: integer
        text:
          type: string
          title: Action
          maxLength: 4000
        owner:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        due_on:
          type:
          - string
          - 'null'
          format: date
        done_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        is_overdue:
          type: boolean
          readOnly: true
      required:
      - done_at
      - drill
      - id
      - is_overdue
      - owner
      - text
    FollowUpRequest:
      type: object
      properties:
        drill:
          type: integer
        text:
          type: string
          minLength: 1
          title: Action
          maxLength: 4000
        owner:
          type: string
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        due_on:
          type:
          - string
          - 'null'
          format: date
      required:
      - drill
      - owner
      - text
    GenerateRequest:
      type: object
      description: What is absent has the default of `fabricops generate`.
      properties:
        kind:
          enum:
          - leaf-spine
          - fat-tree
          - rail-optimised
          type: string
          description: |-
            * `leaf-spine` - leaf-spine
            * `fat-tree` - fat-tree
            * `rail-optimised` - rail-optimised
          x-spec-enum-id: c31f1e27f329b10a
        nodes:
          type: integer
        radix:
          type: integer
        core_oversubscription:
          type: string
          minLength: 1
          default: '1:1'
        gpus_per_node:
          type: integer
        gbps:
          type: number
          format: double
        dual_tor:
          type: boolean
          default: false
        nodes_per_rack:
          type: integer
        nodes_per_pod:
          type: integer
        routing:
          enum:
          - ecmp
          - adaptive
          - static
          type: string
          description: |-
            * `ecmp` - ecmp
            * `adaptive` - adaptive
            * `static` - static
          x-spec-enum-id: 7dbc676a404665d0
        oversubscription:
          type: string
          minLength: 1
          default: '1:1'
        name:
          type: string
          minLength: 1
          default: ''
          maxLength: 100
      required:
      - kind
      - nodes
    GrantOverrideRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 2000
        findings:
          type: array
          items:
            type: string
            minLength: 1
          description: 'Each as `SUBJECT: REASON` of a check. If absent, all that
            block now.'
        plan_hash:
          type: string
          minLength: 1
      required:
      - reason
    Identity:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        connection:
          type: string
        external_name:
          type: string
          title: Name there
          description: ServiceNow's user ID, Jira Cloud's account ID, or Jira Data
            Center's username.
          maxLength: 200
        user:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
      required:
      - connection
      - external_name
      - id
      - user
    IdentityRequest:
      type: object
      properties:
        connection:
          type: string
          minLength: 1
        external_name:
          type: string
          minLength: 1
          title: Name there
          description: ServiceNow's user ID, Jira Cloud's account ID, or Jira Data
            Center's username.
          maxLength: 200
        user:
          type: string
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
      required:
      - connection
      - external_name
      - user
    ImportRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.
        Further planes go beside it.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        columns:
          type: object
          additionalProperties:
            type: string
          description: 'For a table: by field, the heading or number of its column.'
        format:
          enum:
          - fabric
          - ibdiagnet-db-csv
          - ibdiagnet-net-dump
          - ibnetdiscover
          - ibnetdiscover-ports
          - iblinkinfo
          - slurm
          - slurm-yaml
          - lldp
          - dot
          - containerlab
          - aws
          - cables
          type: string
          x-spec-enum-id: b77a20323532ed89
          description: |-
            Recognised from the content if absent.

            * `fabric` - fabric
            * `ibdiagnet-db-csv` - ibdiagnet-db-csv
            * `ibdiagnet-net-dump` - ibdiagnet-net-dump
            * `ibnetdiscover` - ibnetdiscover
            * `ibnetdiscover-ports` - ibnetdiscover-ports
            * `iblinkinfo` - iblinkinfo
            * `slurm` - slurm
            * `slurm-yaml` - slurm-yaml
            * `lldp` - lldp
            * `dot` - dot
            * `containerlab` - containerlab
            * `aws` - aws
            * `cables` - cables
        more_files:
          type: array
          items:
            $ref: '#/components/schemas/TextFile'
          description: Further planes or parts. In a multipart request, repeat `file`
            instead.
        taken_at:
          type: string
          format: date-time
          description: When it was taken, with the offset of its host's clock, as
            `date -Is` prints it.
        corrections:
          type: array
          items:
            $ref: '#/components/schemas/Correction'
          description: Roles by pattern. They become an overlay.
        routing:
          enum:
          - adaptive
          - static
          - ecmp
          type: string
          x-spec-enum-id: 4fec44fed95868d3
          description: |-
            It becomes the fabric's setting. State it for InfiniBand.

            * `adaptive` - Adaptive, as with ar_updn and ar_ftree
            * `static` - Static, as with minhop, updn and ftree
            * `ecmp` - ECMP, as on Ethernet
        name:
          type: string
          minLength: 1
          maxLength: 100
    IsolateRequest:
      type: object
      properties:
        port:
          type: string
          minLength: 1
          description: DEVICE:PORT, or the text of an alert that names one port.
        duration:
          type: string
          minLength: 1
          default: 12h
          description: How long it may stay out.
        external_id:
          type: string
          minLength: 1
          maxLength: 100
      required:
      - port
    Job:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        name:
          type: string
          maxLength: 200
        owner:
          type: string
          description: A team's name or a person's.
          maxLength: 200
        hosts:
          type: string
          description: A host list in rank order, such as gpu[001-032].
          maxLength: 200000
        pattern:
          enum:
          - ring
          - alltoall
          type: string
          description: |-
            * `ring` - Ring all-reduce
            * `alltoall` - All-to-all
          x-spec-enum-id: 7ee4c79bb7657478
        communication_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          description: The share of a step that is spent communicating.
        step_time_s:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000.0
          minimum: 0.001
          title: Step time (s)
        gpus:
          type:
          - integer
          - 'null'
          maximum: 9223372036854775807
          minimum: 1
          format: int64
          description: Empty counts those of its hosts.
        nccl_ib_timeout:
          type: integer
          maximum: 31
          minimum: 1
        tolerates_port_loss:
          type: boolean
          description: 'As with two ToRs: a host that loses a port slows the job and
            does not kill it.'
        scheduler:
          type: string
          readOnly: true
        started_at:
          type: string
          format: date-time
          readOnly: true
        ends_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
          description: When its scheduler's time limit runs out.
        ended_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
      required:
      - ended_at
      - ends_at
      - fabric
      - hosts
      - id
      - name
      - owner
      - scheduler
      - started_at
    JobRequest:
      type: object
      properties:
        fabric:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        owner:
          type: string
          minLength: 1
          description: A team's name or a person's.
          maxLength: 200
        hosts:
          type: string
          minLength: 1
          description: A host list in rank order, such as gpu[001-032].
          maxLength: 200000
        pattern:
          enum:
          - ring
          - alltoall
          type: string
          description: |-
            * `ring` - Ring all-reduce
            * `alltoall` - All-to-all
          x-spec-enum-id: 7ee4c79bb7657478
        communication_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          description: The share of a step that is spent communicating.
        step_time_s:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000.0
          minimum: 0.001
          title: Step time (s)
        gpus:
          type:
          - integer
          - 'null'
          maximum: 9223372036854775807
          minimum: 1
          format: int64
          description: Empty counts those of its hosts.
        nccl_ib_timeout:
          type: integer
          maximum: 31
          minimum: 1
        tolerates_port_loss:
          type: boolean
          description: 'As with two ToRs: a host that loses a port slows the job and
            does not kill it.'
      required:
      - fabric
      - hosts
      - name
      - owner
    LaterCaptureRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.
        Further planes go beside it.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        columns:
          type: object
          additionalProperties:
            type: string
          description: 'For a table: by field, the heading or number of its column.'
        format:
          enum:
          - fabric
          - ibdiagnet-db-csv
          - ibdiagnet-net-dump
          - ibnetdiscover
          - ibnetdiscover-ports
          - iblinkinfo
          - slurm
          - slurm-yaml
          - lldp
          - dot
          - containerlab
          - aws
          - cables
          type: string
          x-spec-enum-id: b77a20323532ed89
          description: |-
            Recognised from the content if absent.

            * `fabric` - fabric
            * `ibdiagnet-db-csv` - ibdiagnet-db-csv
            * `ibdiagnet-net-dump` - ibdiagnet-net-dump
            * `ibnetdiscover` - ibnetdiscover
            * `ibnetdiscover-ports` - ibnetdiscover-ports
            * `iblinkinfo` - iblinkinfo
            * `slurm` - slurm
            * `slurm-yaml` - slurm-yaml
            * `lldp` - lldp
            * `dot` - dot
            * `containerlab` - containerlab
            * `aws` - aws
            * `cables` - cables
        more_files:
          type: array
          items:
            $ref: '#/components/schemas/TextFile'
          description: Further planes or parts. In a multipart request, repeat `file`
            instead.
        taken_at:
          type: string
          format: date-time
          description: When it was taken, with the offset of its host's clock, as
            `date -Is` prints it.
        corrections:
          type: array
          items:
            $ref: '#/components/schemas/Correction'
          description: Roles by pattern. They become an overlay.
        routing:
          enum:
          - adaptive
          - static
          - ecmp
          type: string
          x-spec-enum-id: 4fec44fed95868d3
          description: |-
            It becomes the fabric's setting. State it for InfiniBand.

            * `adaptive` - Adaptive, as with ar_updn and ar_ftree
            * `static` - Static, as with minhop, updn and ftree
            * `ecmp` - ECMP, as on Ethernet
        same_fabric:
          type: boolean
          default: false
          description: Take it, though it looks like another fabric.
    LiveSource:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        fabric:
          type:
          - integer
          - 'null'
          description: Empty makes a new fabric, with the source's name, at the first
            read.
        kind:
          type: string
          maxLength: 20
        settings:
          type: object
          additionalProperties: {}
          description: Those of its kind. Only an admin is shown a command.
        every_s:
          type:
          - integer
          - 'null'
          maximum: 31536000
          minimum: 5
          title: Seconds between reads
          description: Empty reads it only on demand.
        paused:
          type: boolean
          readOnly: true
        due_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        read_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        error:
          type: string
          readOnly: true
          description: Empty if the last attempt worked.
        outcome:
          enum:
          - unread
          - good
          - failed
          - partial
          type: string
          description: |-
            * `unread` - Unread
            * `good` - Good
            * `failed` - Failed
            * `partial` - Partial
          x-spec-enum-id: ee6c38457b28ac77
          readOnly: true
        is_overdue:
          type: boolean
          readOnly: true
        summary:
          type: string
          readOnly: true
        failed_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        last_error:
          type: string
          readOnly: true
        routes:
          oneOf:
          - {}
          - type: 'null'
          readOnly: true
      required:
      - due_at
      - error
      - failed_at
      - id
      - is_overdue
      - kind
      - last_error
      - name
      - outcome
      - paused
      - read_at
      - routes
      - summary
    LiveSourceRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        fabric:
          type:
          - integer
          - 'null'
          description: Empty makes a new fabric, with the source's name, at the first
            read.
        kind:
          type: string
          minLength: 1
          maxLength: 20
        settings:
          type: object
          additionalProperties: {}
          description: Those of its kind. Only an admin is shown a command.
        every_s:
          type:
          - integer
          - 'null'
          maximum: 31536000
          minimum: 5
          title: Seconds between reads
          description: Empty reads it only on demand.
      required:
      - kind
      - name
    Monitoring:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        source:
          type: integer
          title: Prometheus
        host_label:
          type: string
          description: A port or a domain after the name is fine.
          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
          maxLength: 100
        matchers:
          description: 'Added to every selector: cluster="hall-a"'
          anyOf:
          - type: string
            pattern: ^ *[A-Za-z_][A-Za-z0-9_]* *(?:=|!=|=~|!~) *"[^"\\\n]*" *(?:,
              *[A-Za-z_][A-Za-z0-9_]* *(?:=|!=|=~|!~) *"[^"\\\n]*" *)*$
            maxLength: 500
          - type: string
            maxLength: 0
        exporter:
          enum:
          - node-infiniband
          - node-efa
          - infiniband-exporter
          - node-ethernet
          - snmp
          - ''
          type: string
          x-spec-enum-id: 8efbfa8cfc3a8c57
          title: Throughput from
          description: |-
            Empty looks for the counters of InfiniBand, RoCE and EFA.

            * `node-infiniband` - node_exporter: InfiniBand and RoCE
            * `node-efa` - node_exporter: EFA
            * `infiniband-exporter` - infiniband_exporter
            * `node-ethernet` - node_exporter: Ethernet
            * `snmp` - snmp_exporter
        throughput_query:
          type: string
          title: Own throughput query
          description: PromQL that gives one series, in its place.
          maxLength: 2000
        errors_query:
          type: string
          description: 'PromQL: one rate of errors, which guards every real run.'
          maxLength: 2000
        job_query:
          type: string
          title: Job health query
          description: 'PromQL: each job''s throughput as a share of its normal one.
            Without it, no cordon is recommended.'
          maxLength: 4000
        job_label:
          type: string
          description: The label that holds a job's name or id.
          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
          maxLength: 100
        failing_below:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: A job is failing below
        node_label:
          description: The Kubernetes label that exporters need, such as nvsentinel.dgxc.nvidia.com/driver.installed
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._/-]*$
            maxLength: 300
          - type: string
            maxLength: 0
        every_minutes:
          type: integer
          maximum: 1440
          minimum: 1
          title: Assess every (minutes)
        judges_load:
          type: boolean
          title: Judge load
          description: Read the links' byte counters, and refuse work that the load
            would not fit.
        tested_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        test_error:
          type: string
          readOnly: true
        tested_query:
          type: string
          readOnly: true
        tested_samples:
          type: array
          items:
            type: array
            minItems: 2
            maxItems: 2
            items:
              type: number
          readOnly: true
        scrape_s:
          type:
          - number
          - 'null'
          format: double
          readOnly: true
        clock_offset_s:
          type:
          - number
          - 'null'
          format: double
          readOnly: true
        timings:
          anyOf:
          - $ref: '#/components/schemas/Timings'
          - type: 'null'
          readOnly: true
      required:
      - clock_offset_s
      - fabric
      - id
      - scrape_s
      - source
      - test_error
      - tested_at
      - tested_query
      - tested_samples
      - timings
    MonitoringRequest:
      type: object
      properties:
        fabric:
          type: integer
        source:
          type: integer
          title: Prometheus
        host_label:
          type: string
          minLength: 1
          description: A port or a domain after the name is fine.
          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
          maxLength: 100
        matchers:
          description: 'Added to every selector: cluster="hall-a"'
          anyOf:
          - type: string
            pattern: ^ *[A-Za-z_][A-Za-z0-9_]* *(?:=|!=|=~|!~) *"[^"\\\n]*" *(?:,
              *[A-Za-z_][A-Za-z0-9_]* *(?:=|!=|=~|!~) *"[^"\\\n]*" *)*$
            maxLength: 500
          - type: string
            maxLength: 0
        exporter:
          enum:
          - node-infiniband
          - node-efa
          - infiniband-exporter
          - node-ethernet
          - snmp
          - ''
          type: string
          x-spec-enum-id: 8efbfa8cfc3a8c57
          title: Throughput from
          description: |-
            Empty looks for the counters of InfiniBand, RoCE and EFA.

            * `node-infiniband` - node_exporter: InfiniBand and RoCE
            * `node-efa` - node_exporter: EFA
            * `infiniband-exporter` - infiniband_exporter
            * `node-ethernet` - node_exporter: Ethernet
            * `snmp` - snmp_exporter
        throughput_query:
          type: string
          title: Own throughput query
          description: PromQL that gives one series, in its place.
          maxLength: 2000
        errors_query:
          type: string
          description: 'PromQL: one rate of errors, which guards every real run.'
          maxLength: 2000
        job_query:
          type: string
          title: Job health query
          description: 'PromQL: each job''s throughput as a share of its normal one.
            Without it, no cordon is recommended.'
          maxLength: 4000
        job_label:
          type: string
          minLength: 1
          description: The label that holds a job's name or id.
          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
          maxLength: 100
        failing_below:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: A job is failing below
        node_label:
          description: The Kubernetes label that exporters need, such as nvsentinel.dgxc.nvidia.com/driver.installed
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._/-]*$
            maxLength: 300
          - type: string
            maxLength: 0
        every_minutes:
          type: integer
          maximum: 1440
          minimum: 1
          title: Assess every (minutes)
        judges_load:
          type: boolean
          title: Judge load
          description: Read the links' byte counters, and refuse work that the load
            would not fit.
      required:
      - fabric
      - source
    Needs:
      type: object
      properties:
        fabrics:
          type: array
          items:
            $ref: '#/components/schemas/FabricNow'
          readOnly: true
        at_risk:
          type: array
          items:
            $ref: '#/components/schemas/FabricAtRisk'
          readOnly: true
        runs:
          type: array
          items:
            $ref: '#/components/schemas/RunBrief'
        handoffs:
          type: array
          items:
            type: integer
          readOnly: true
          description: Runs' ids.
        to_review:
          type: array
          items:
            $ref: '#/components/schemas/ChangeBrief'
        burning_slos:
          type: array
          items:
            $ref: '#/components/schemas/SloBrief'
        unknown_slos:
          type: array
          items:
            $ref: '#/components/schemas/SloBrief'
        overdue_drills:
          type: array
          items:
            $ref: '#/components/schemas/FabricStanding'
          readOnly: true
        follow_ups:
          type: array
          items:
            type: integer
          readOnly: true
        overdue_follow_ups:
          type: array
          items:
            type: integer
          readOnly: true
        firing_alerts:
          type: array
          items:
            type: integer
          readOnly: true
        firing_alert_count:
          type: integer
        open_cases:
          type: array
          items:
            type: integer
          readOnly: true
        open_case_count:
          type: integer
        first_steps:
          type: array
          items:
            $ref: '#/components/schemas/FirstStep'
          readOnly: true
      required:
      - at_risk
      - burning_slos
      - fabrics
      - firing_alert_count
      - firing_alerts
      - first_steps
      - follow_ups
      - handoffs
      - open_case_count
      - open_cases
      - overdue_drills
      - overdue_follow_ups
      - runs
      - to_review
      - unknown_slos
    NetBoxSource:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        fabric:
          type:
          - integer
          - 'null'
          description: Empty makes a new fabric, with the source's name, at the first
            read.
        url:
          type: string
          maxLength: 500
        token_variable:
          type: string
          maxLength: 100
          pattern: ^FABRICOPS_TOKEN_\w+$
        site:
          anyOf:
          - type: string
            maxLength: 100
            pattern: ^[-a-zA-Z0-9_]+$
          - type: string
            maxLength: 0
        tag:
          anyOf:
          - type: string
            maxLength: 100
            pattern: ^[-a-zA-Z0-9_]+$
          - type: string
            maxLength: 0
        every_minutes:
          type:
          - integer
          - 'null'
          maximum: 525600
          minimum: 5
        due_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        read_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        error:
          type: string
          readOnly: true
      required:
      - due_at
      - error
      - id
      - name
      - read_at
      - token_variable
      - url
    NetBoxSourceRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        fabric:
          type:
          - integer
          - 'null'
          description: Empty makes a new fabric, with the source's name, at the first
            read.
        url:
          type: string
          minLength: 1
          maxLength: 500
        token_variable:
          type: string
          minLength: 1
          maxLength: 100
          pattern: ^FABRICOPS_TOKEN_\w+$
        site:
          anyOf:
          - type: string
            maxLength: 100
            pattern: ^[-a-zA-Z0-9_]+$
          - type: string
            maxLength: 0
        tag:
          anyOf:
          - type: string
            maxLength: 100
            pattern: ^[-a-zA-Z0-9_]+$
          - type: string
            maxLength: 0
        every_minutes:
          type:
          - integer
          - 'null'
          maximum: 525600
          minimum: 5
      required:
      - name
      - token_variable
      - url
    NextWaveRequest:
      type: object
      properties:
        change:
          type: string
          minLength: 1
          description: Its number, or its ticket's ID.
          maxLength: 100
      required:
      - change
    Overlay:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        filename:
          type: string
          maxLength: 255
        columns:
          type: object
          additionalProperties:
            type: string
          readOnly: true
        created_at:
          type: string
          format: date-time
      required:
      - columns
      - fabric
      - filename
      - id
    OverlayFileRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        columns:
          type: object
          additionalProperties:
            type: string
          description: 'For a table: by field, the heading or number of its column.'
        replaces:
          type:
          - integer
          - 'null'
          description: The id of the overlay that this one corrects. Nothing of that
            one stays.
    OverlayUploadRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        columns:
          type: object
          additionalProperties:
            type: string
          description: 'For a table: by field, the heading or number of its column.'
        replaces:
          type:
          - integer
          - 'null'
          description: The id of the overlay that this one corrects. Nothing of that
            one stays.
        skip_unknown:
          type: boolean
          description: Leave out names that match nothing. Otherwise a refusal lists
            them as `unmatched`.
    Override:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        admin:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        reason:
          type: string
        findings:
          type: array
          items:
            type: string
          readOnly: true
        version:
          type: integer
          readOnly: true
        created_at:
          type: string
          format: date-time
        lapse:
          enum:
          - ''
          - disabled
          - edited
          - role
          - withdrawn
          readOnly: true
          description: Why it no longer counts. Empty while it does.
      required:
      - admin
      - findings
      - id
      - lapse
      - reason
      - version
    OverrideRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
        created_at:
          type: string
          format: date-time
      required:
      - reason
    Ownership:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        team:
          type: integer
        fabric:
          type:
          - integer
          - 'null'
          description: Empty means every fabric.
        patterns:
          type: array
          items:
            type: string
        unmatched:
          type: array
          items:
            type: string
          readOnly: true
          description: The patterns and names that match nothing.
      required:
      - id
      - patterns
      - team
      - unmatched
    OwnershipRequest:
      type: object
      properties:
        team:
          type: integer
        fabric:
          type:
          - integer
          - 'null'
          description: Empty means every fabric.
        patterns:
          type: array
          items:
            type: string
            minLength: 1
      required:
      - patterns
      - team
    PaginatedAlertList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Alert'
    PaginatedAlertmanagerList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Alertmanager'
    PaginatedAssessmentList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Assessment'
    PaginatedBriefBaselineList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/BriefBaseline'
    PaginatedBriefToolOutputList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/BriefToolOutput'
    PaginatedBundleList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Bundle'
    PaginatedCapacityStepList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/CapacityStep'
    PaginatedCaseList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Case'
    PaginatedChangeList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Change'
    PaginatedChannelList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Channel'
    PaginatedConnectionList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Connection'
    PaginatedConnectorList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Connector'
    PaginatedDeliveryList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
    PaginatedDomainResultList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/DomainResult'
    PaginatedDrillList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Drill'
    PaginatedEventList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Event'
    PaginatedFabricList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Fabric'
    PaginatedFaultList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
    PaginatedFollowUpList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/FollowUp'
    PaginatedIdentityList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Identity'
    PaginatedJobList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Job'
    PaginatedLiveSourceList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/LiveSource'
    PaginatedMonitoringList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Monitoring'
    PaginatedNetBoxSourceList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/NetBoxSource'
    PaginatedOverlayList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Overlay'
    PaginatedOwnershipList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Ownership'
    PaginatedPanelQueryList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/PanelQuery'
    PaginatedPeriodList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Period'
    PaginatedPlanVersionList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/PlanVersion'
    PaginatedPolicyList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Policy'
    PaginatedProbeList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Probe'
    PaginatedProbeResultList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/ProbeResult'
    PaginatedProbeRoundList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/ProbeRound'
    PaginatedRevisionList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Revision'
    PaginatedRuleList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Rule'
    PaginatedRunList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Run'
    PaginatedRunbookList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Runbook'
    PaginatedSilenceList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Silence'
    PaginatedSloList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Slo'
    PaginatedSourceList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Source'
    PaginatedTeamList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Team'
    PaginatedTemplateList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Template'
    PaginatedTicketList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Ticket'
    PaginatedTokenList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Token'
    PaginatedUserList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/User'
    PaginatedWebhookList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=4
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?page=2
        results:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
    PanelQuery:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        metric:
          enum:
          - traffic
          - ecn
          - pfc
          - transmit-wait
          - buffer
          - drops
          - symbol-errors
          - receive-errors
          - recoveries
          - link-downs
          - sequence-errors
          - timeouts
          - stuck
          - light
          - link-sent
          - link-received
          - gpu-activity
          - step-time
          - bus-bandwidth
          - mfu
          type: string
          description: |-
            * `traffic` - traffic
            * `ecn` - ecn
            * `pfc` - pfc
            * `transmit-wait` - transmit-wait
            * `buffer` - buffer
            * `drops` - drops
            * `symbol-errors` - symbol-errors
            * `receive-errors` - receive-errors
            * `recoveries` - recoveries
            * `link-downs` - link-downs
            * `sequence-errors` - sequence-errors
            * `timeouts` - timeouts
            * `stuck` - stuck
            * `light` - light
            * `link-sent` - link-sent
            * `link-received` - link-received
            * `gpu-activity` - gpu-activity
            * `step-time` - step-time
            * `bus-bandwidth` - bus-bandwidth
            * `mfu` - mfu
          x-spec-enum-id: 3e3f5bcba2247ce6
        query:
          type: string
          description: PromQL, with $filter last among the labels of each selector.
      required:
      - fabric
      - id
      - metric
      - query
    PanelQueryRequest:
      type: object
      properties:
        fabric:
          type: integer
        metric:
          enum:
          - traffic
          - ecn
          - pfc
          - transmit-wait
          - buffer
          - drops
          - symbol-errors
          - receive-errors
          - recoveries
          - link-downs
          - sequence-errors
          - timeouts
          - stuck
          - light
          - link-sent
          - link-received
          - gpu-activity
          - step-time
          - bus-bandwidth
          - mfu
          type: string
          description: |-
            * `traffic` - traffic
            * `ecn` - ecn
            * `pfc` - pfc
            * `transmit-wait` - transmit-wait
            * `buffer` - buffer
            * `drops` - drops
            * `symbol-errors` - symbol-errors
            * `receive-errors` - receive-errors
            * `recoveries` - recoveries
            * `link-downs` - link-downs
            * `sequence-errors` - sequence-errors
            * `timeouts` - timeouts
            * `stuck` - stuck
            * `light` - light
            * `link-sent` - link-sent
            * `link-received` - link-received
            * `gpu-activity` - gpu-activity
            * `step-time` - step-time
            * `bus-bandwidth` - bus-bandwidth
            * `mfu` - mfu
          x-spec-enum-id: 3e3f5bcba2247ce6
        query:
          type: string
          minLength: 1
          description: PromQL, with $filter last among the labels of each selector.
      required:
      - fabric
      - metric
      - query
    PatchedAlertmanagerRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          description: Such as http://alertmanager:9093
          maxLength: 500
        token_variable:
          description: The environment variable that holds a bearer token, such as
            FABRICOPS_TOKEN_ALERTMANAGER.
          anyOf:
          - type: string
            pattern: ^FABRICOPS_TOKEN_\w+$
            maxLength: 100
          - type: string
            maxLength: 0
        fabric:
          type:
          - integer
          - 'null'
          description: Empty means every fabric.
        device_labels:
          type: array
          items:
            type: string
            minLength: 1
          description: The labels that hold a device's name; `instance`, if absent.
        name_suffix:
          type: string
          description: What those labels may add to a name, such as .dc1.example.com
          maxLength: 200
        port_label:
          type: string
          description: The label that holds a port. With none, a single link is not
            silenced.
          maxLength: 100
    PatchedChangeRequest:
      type: object
      description: What an author writes. Shares are fractions. A new plan that names
        a runbook is filled in.
      properties:
        version:
          type: integer
          description: 'In an edit: refused unless it is still the version.'
        fabric:
          type: integer
        title:
          type: string
          minLength: 1
          description: Required, unless a runbook is named.
          maxLength: 200
        kind:
          enum:
          - normal
          - emergency
          - standard
          type: string
          description: |-
            * `normal` - Normal
            * `emergency` - Emergency
            * `standard` - Standard
          x-spec-enum-id: d91875b73d39f959
        targets:
          type: array
          items:
            type: string
            minLength: 1
        fixed_waves:
          type: array
          items:
            type: array
            items:
              type: string
              minLength: 1
          description: Each wave's targets, to arrange them by hand. Empty asks the
            planner.
        window_start:
          type:
          - string
          - 'null'
          format: date-time
        window_end:
          type:
          - string
          - 'null'
          format: date-time
        pauses:
          type: array
          items:
            type: array
            items:
              type: string
              minLength: 1
            maxItems: 2
            minItems: 2
          description: They divide the window into several. Each is a start and an
            end, with a time zone.
        rollback_owner:
          type:
          - string
          - 'null'
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        decision_owner:
          type:
          - string
          - 'null'
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        baseline:
          type:
          - integer
          - 'null'
          title: Pre-change baseline
          description: With live throughput the run takes its own, which must reach
            this one.
        extra_classes:
          type: array
          items:
            type: string
            minLength: 1
        class_exception:
          type: string
          description: Why classes may be mixed in this plan or its window.
          maxLength: 10000
        allowed_jobs:
          type: array
          items:
            type: string
            minLength: 1
        sacrificial_jobs:
          type: array
          items:
            type: string
            minLength: 1
        hypothesis:
          type: string
          description: What you expect, in a form that the evidence can contradict.
          maxLength: 10000
        change_class:
          enum:
          - firmware
          - topology
          - cabling
          - routing
          - host-policy
          - ''
          type: string
          description: |-
            * `firmware` - Firmware
            * `topology` - Topology
            * `cabling` - Cabling
            * `routing` - Routing
            * `host-policy` - Host Policy
          x-spec-enum-id: a1594b7167577eef
          title: Class
        driver:
          type: string
          minLength: 1
          title: Run it as
          description: simulator, manual, or a connector's name.
          maxLength: 40
        cordon_driver:
          type: string
          title: Cordon through
          description: The connector for hosts. Empty means by hand.
          maxLength: 40
        runbook:
          type:
          - string
          - 'null'
        arguments:
          type: object
          additionalProperties: {}
          description: The values that the runbook asks for, by name.
        target_version:
          type: string
          description: As the switches show it. Those that run it already are skipped.
          maxLength: 100
        floor:
          type:
          - number
          - 'null'
          format: double
          maximum: 1
          minimum: 0
          description: Empty takes the fabric's.
        reserve:
          type: string
          description: 'Survive one more failure of this kind: spine, link…'
          maxLength: 100
        canary:
          type: boolean
          title: Begin with a canary of one target
        affected_hosts:
          enum:
          - protect
          - empty
          - expose
          type: string
          description: |-
            * `protect` - None may be
            * `empty` - Cordon and empty them first
            * `expose` - Leave them in service, with sacrificial jobs only
          x-spec-enum-id: c45f06f62337e5c3
          title: Hosts cut off or degraded
        minutes_per_device:
          type: number
          format: double
          maximum: 10000
          minimum: 0.01
        decisions:
          enum:
          - canary
          - every-wave
          - never
          type: string
          description: |-
            * `canary` - After the canary
            * `every-wave` - After every wave
            * `never` - Only at the last safe time to reverse
          x-spec-enum-id: 8d84bb0880a54cba
          title: Decision points
        prechecks:
          type: string
          description: What must be true before anything is touched.
          maxLength: 10000
        work:
          type: string
          title: The work
          description: What the technician does on each target while it is out.
          maxLength: 10000
        success_measures:
          type: string
          maxLength: 10000
        abort_below:
          type:
          - number
          - 'null'
          format: double
          maximum: 1
          minimum: 0
          title: Abort threshold
          description: A share of the baseline's throughput.
        abort_conditions:
          type: string
          title: Other abort conditions
          description: What a person should abort for.
          maxLength: 10000
        rollback_steps:
          type: string
          maxLength: 10000
        rollback_minutes:
          type: number
          format: double
          maximum: 10000
          minimum: 0.01
          title: Rollback takes (minutes)
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
          description: For a real run. With none, a person watches, and a drill takes
            an uploaded trace.
        query:
          type: string
          title: Throughput query
          description: PromQL that gives one series.
          maxLength: 4000
        freshness_query:
          type: string
          title: Raw metric
          description: A selector behind the query; its scrapes date each sample.
          maxLength: 1000
        signals:
          type: object
          additionalProperties:
            type: string
            minLength: 1
          description: step-time, errors, routes, affinity, application, link-use,
            xmit-wait
        expected_alarms:
          type: array
          items:
            type: string
            minLength: 1
        guard_rules:
          type: array
          items:
            type: string
            minLength: 1
        unchecked:
          type: array
          items:
            type: string
            minLength: 1
        abort_after_s:
          type: number
          format: double
          maximum: 3600
          minimum: 0
          title: Abort after (s)
          description: How long throughput may stay under the threshold.
        stale_after_s:
          type: number
          format: double
          maximum: 3600
          minimum: 1
          title: Data is stale after (s)
        step_time_limit:
          type: number
          format: double
          maximum: 1000
          minimum: 1
          title: Step time may grow to
          description: A multiple of its baseline.
        errors_limit:
          type: number
          format: double
          maximum: 1000000000000000.0
          minimum: 0
          title: Errors may rise by
          description: Above their baseline, in the query's unit.
        step_s:
          type: number
          format: double
          maximum: 600
          minimum: 0.1
          title: Sampling step (s)
          description: No finer than the scrape interval.
        baseline_s:
          type: number
          format: double
          maximum: 86400
          minimum: 1
          title: Baseline lasts (s)
        observe_s:
          type: number
          format: double
          maximum: 86400
          minimum: 0.1
          title: Fault lasts (s)
          description: In a drill, and for each wave of a rehearsal. In maintenance,
            it is the soak.
        settle_timeout_s:
          type: number
          format: double
          maximum: 86400
          minimum: 1
          title: Recovery may take (s)
        hold_s:
          type: number
          format: double
          maximum: 86400
          minimum: 0.5
          title: Hold (s)
          description: How long throughput must stay inside the band.
        band_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Narrowest band
        band_sigmas:
          type: number
          format: double
          maximum: 100
          minimum: 0
          title: Band, in standard deviations
        min_level:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Least useful level
        max_band_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: Widest band
        min_samples:
          type: integer
          maximum: 10000
          minimum: 2
          title: Fewest samples
        max_gap_steps:
          type: number
          format: double
          maximum: 1000
          minimum: 1
          title: Longest gap (steps)
        related_to:
          type:
          - integer
          - 'null'
          description: The number of a change whose redundancy freeze does not apply
            to this one.
        external_id:
          type: string
          title: Ticket
          description: Its ID in your ticket system.
          maxLength: 100
    PatchedChannelRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url_variable:
          type: string
          minLength: 1
          description: The environment variable, FABRICOPS_TOKEN_…, that holds its
            Apprise URL.
          pattern: ^FABRICOPS_TOKEN_[A-Za-z0-9_]+$
          maxLength: 100
        topics:
          type: array
          items:
            enum:
            - approval
            - handoff
            - abort
            - rollback-failed
            - blocked
            - at-risk
            - follow-up
            type: string
            description: |-
              * `approval` - An approval is due
              * `handoff` - A handoff waits
              * `abort` - A run aborts
              * `rollback-failed` - A rollback fails
              * `blocked` - The gate turns against an approved or running change
              * `at-risk` - Faults put a fabric at risk
              * `follow-up` - An action from a drill is given, or is overdue
            x-spec-enum-id: 9b8bf36f490438bf
          description: Empty means all.
        team:
          type:
          - string
          - 'null'
          minLength: 1
        is_active:
          type: boolean
          title: Active
    PatchedConnectionRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 40
          pattern: ^[-a-zA-Z0-9_]+$
        kind:
          enum:
          - servicenow
          - jira-cloud
          - jira-data-center
          type: string
          description: |-
            * `servicenow` - ServiceNow
            * `jira-cloud` - Jira Cloud
            * `jira-data-center` - Jira Data Center
          x-spec-enum-id: 947bef6d2d1fad06
        url:
          type: string
          minLength: 1
          description: Such as https://example.service-now.com
          maxLength: 1000
        username:
          type: string
          description: In Jira Cloud, the e-mail address. Empty sends a bearer token.
          maxLength: 200
        token_variable:
          type: string
          minLength: 1
          description: The environment variable, FABRICOPS_TOKEN_…, that holds the
            password or the token.
          pattern: ^FABRICOPS_TOKEN_[A-Za-z0-9_]+$
          maxLength: 100
        callback_variable:
          description: The environment variable, FABRICOPS_TOKEN_…, that holds the
            secret of callbacks; without one, tickets are only polled.
          anyOf:
          - type: string
            pattern: ^FABRICOPS_TOKEN_[A-Za-z0-9_]+$
            maxLength: 100
          - type: string
            maxLength: 0
        project:
          description: Jira's project key, or ServiceNow's assignment group.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        issue_type:
          description: Jira only. Empty means Change.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        start_field:
          description: The window's start, such as customfield_10043. In ServiceNow,
            empty means start_date.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        end_field:
          description: The window's end. In ServiceNow, empty means end_date.
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9_ .-]*$
            maxLength: 100
          - type: string
            maxLength: 0
        states:
          type: object
          additionalProperties:
            type: string
          description: The ticket's state for each of a change's, where it differs
            from the default.
        plan_fields:
          type: object
          additionalProperties:
            type: string
          description: The ticket's field for any of configuration_items, risk, implementation_plan,
            backout_plan, test_plan. An empty name writes none.
        risks:
          type: object
          additionalProperties:
            type: string
          description: What the ticket's risk field holds for low, medium and high,
            where it differs from the default.
        is_automatic:
          type: boolean
          title: Automatic
          description: Link each real change that names a ticket, and create one for
            each that is submitted without.
        is_active:
          type: boolean
          title: Active
    PatchedConnectorRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: Plans choose it by this name.
          maxLength: 40
          pattern: ^[-a-zA-Z0-9_]+$
        driver:
          type: string
          minLength: 1
          maxLength: 40
        settings: {}
        fabrics:
          type: array
          items:
            type: integer
          description: The fabrics whose plans and probes may use it.
        fabric:
          type:
          - integer
          - 'null'
          description: 'For a scheduler: the fabric whose job list it keeps.'
    PatchedFabricRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        technology:
          enum:
          - infiniband
          - roce
          - efa
          - ''
          type: string
          x-spec-enum-id: 579cfcae4a61bec8
          description: |-
            On InfiniBand the gate looks for a subnet manager.

            * `infiniband` - InfiniBand
            * `roce` - RoCE
            * `efa` - EFA
        routing:
          enum:
          - adaptive
          - static
          - ecmp
          - ''
          type: string
          x-spec-enum-id: 4fec44fed95868d3
          description: |-
            If empty, what the fabric's files say. Where they do not, InfiniBand is judged both as static and as adaptive.

            * `adaptive` - Adaptive, as with ar_updn and ar_ftree
            * `static` - Static, as with minhop, updn and ftree
            * `ecmp` - ECMP, as on Ethernet
        floor:
          type: number
          format: double
          maximum: 1
          minimum: 0
          description: The share of healthy capacity that must be left.
        max_topology_age_days:
          type: integer
          maximum: 3650
          minimum: 1
          description: The gate does not trust an older topology.
        max_baseline_age_days:
          type: integer
          maximum: 3650
          minimum: 1
          description: The gate does not trust an older baseline.
        outside_hosts:
          type: string
          description: 'Hosts that run jobs and are not on this fabric: cpu*, login[1-4]'
          maxLength: 200000
    PatchedFollowUpRequest:
      type: object
      properties:
        drill:
          type: integer
        text:
          type: string
          minLength: 1
          title: Action
          maxLength: 4000
        owner:
          type: string
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
        due_on:
          type:
          - string
          - 'null'
          format: date
    PatchedIdentityRequest:
      type: object
      properties:
        connection:
          type: string
          minLength: 1
        external_name:
          type: string
          minLength: 1
          title: Name there
          description: ServiceNow's user ID, Jira Cloud's account ID, or Jira Data
            Center's username.
          maxLength: 200
        user:
          type: string
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
    PatchedJobRequest:
      type: object
      properties:
        fabric:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        owner:
          type: string
          minLength: 1
          description: A team's name or a person's.
          maxLength: 200
        hosts:
          type: string
          minLength: 1
          description: A host list in rank order, such as gpu[001-032].
          maxLength: 200000
        pattern:
          enum:
          - ring
          - alltoall
          type: string
          description: |-
            * `ring` - Ring all-reduce
            * `alltoall` - All-to-all
          x-spec-enum-id: 7ee4c79bb7657478
        communication_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
          description: The share of a step that is spent communicating.
        step_time_s:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000.0
          minimum: 0.001
          title: Step time (s)
        gpus:
          type:
          - integer
          - 'null'
          maximum: 9223372036854775807
          minimum: 1
          format: int64
          description: Empty counts those of its hosts.
        nccl_ib_timeout:
          type: integer
          maximum: 31
          minimum: 1
        tolerates_port_loss:
          type: boolean
          description: 'As with two ToRs: a host that loses a port slows the job and
            does not kill it.'
    PatchedLiveSourceRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        fabric:
          type:
          - integer
          - 'null'
          description: Empty makes a new fabric, with the source's name, at the first
            read.
        kind:
          type: string
          minLength: 1
          maxLength: 20
        settings:
          type: object
          additionalProperties: {}
          description: Those of its kind. Only an admin is shown a command.
        every_s:
          type:
          - integer
          - 'null'
          maximum: 31536000
          minimum: 5
          title: Seconds between reads
          description: Empty reads it only on demand.
    PatchedMonitoringRequest:
      type: object
      properties:
        fabric:
          type: integer
        source:
          type: integer
          title: Prometheus
        host_label:
          type: string
          minLength: 1
          description: A port or a domain after the name is fine.
          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
          maxLength: 100
        matchers:
          description: 'Added to every selector: cluster="hall-a"'
          anyOf:
          - type: string
            pattern: ^ *[A-Za-z_][A-Za-z0-9_]* *(?:=|!=|=~|!~) *"[^"\\\n]*" *(?:,
              *[A-Za-z_][A-Za-z0-9_]* *(?:=|!=|=~|!~) *"[^"\\\n]*" *)*$
            maxLength: 500
          - type: string
            maxLength: 0
        exporter:
          enum:
          - node-infiniband
          - node-efa
          - infiniband-exporter
          - node-ethernet
          - snmp
          - ''
          type: string
          x-spec-enum-id: 8efbfa8cfc3a8c57
          title: Throughput from
          description: |-
            Empty looks for the counters of InfiniBand, RoCE and EFA.

            * `node-infiniband` - node_exporter: InfiniBand and RoCE
            * `node-efa` - node_exporter: EFA
            * `infiniband-exporter` - infiniband_exporter
            * `node-ethernet` - node_exporter: Ethernet
            * `snmp` - snmp_exporter
        throughput_query:
          type: string
          title: Own throughput query
          description: PromQL that gives one series, in its place.
          maxLength: 2000
        errors_query:
          type: string
          description: 'PromQL: one rate of errors, which guards every real run.'
          maxLength: 2000
        job_query:
          type: string
          title: Job health query
          description: 'PromQL: each job''s throughput as a share of its normal one.
            Without it, no cordon is recommended.'
          maxLength: 4000
        job_label:
          type: string
          minLength: 1
          description: The label that holds a job's name or id.
          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
          maxLength: 100
        failing_below:
          type: number
          format: double
          maximum: 1
          minimum: 0
          title: A job is failing below
        node_label:
          description: The Kubernetes label that exporters need, such as nvsentinel.dgxc.nvidia.com/driver.installed
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9._/-]*$
            maxLength: 300
          - type: string
            maxLength: 0
        every_minutes:
          type: integer
          maximum: 1440
          minimum: 1
          title: Assess every (minutes)
        judges_load:
          type: boolean
          title: Judge load
          description: Read the links' byte counters, and refuse work that the load
            would not fit.
    PatchedNetBoxSourceRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        fabric:
          type:
          - integer
          - 'null'
          description: Empty makes a new fabric, with the source's name, at the first
            read.
        url:
          type: string
          minLength: 1
          maxLength: 500
        token_variable:
          type: string
          minLength: 1
          maxLength: 100
          pattern: ^FABRICOPS_TOKEN_\w+$
        site:
          anyOf:
          - type: string
            maxLength: 100
            pattern: ^[-a-zA-Z0-9_]+$
          - type: string
            maxLength: 0
        tag:
          anyOf:
          - type: string
            maxLength: 100
            pattern: ^[-a-zA-Z0-9_]+$
          - type: string
            maxLength: 0
        every_minutes:
          type:
          - integer
          - 'null'
          maximum: 525600
          minimum: 5
    PatchedOwnershipRequest:
      type: object
      properties:
        team:
          type: integer
        fabric:
          type:
          - integer
          - 'null'
          description: Empty means every fabric.
        patterns:
          type: array
          items:
            type: string
            minLength: 1
    PatchedPanelQueryRequest:
      type: object
      properties:
        fabric:
          type: integer
        metric:
          enum:
          - traffic
          - ecn
          - pfc
          - transmit-wait
          - buffer
          - drops
          - symbol-errors
          - receive-errors
          - recoveries
          - link-downs
          - sequence-errors
          - timeouts
          - stuck
          - light
          - link-sent
          - link-received
          - gpu-activity
          - step-time
          - bus-bandwidth
          - mfu
          type: string
          description: |-
            * `traffic` - traffic
            * `ecn` - ecn
            * `pfc` - pfc
            * `transmit-wait` - transmit-wait
            * `buffer` - buffer
            * `drops` - drops
            * `symbol-errors` - symbol-errors
            * `receive-errors` - receive-errors
            * `recoveries` - recoveries
            * `link-downs` - link-downs
            * `sequence-errors` - sequence-errors
            * `timeouts` - timeouts
            * `stuck` - stuck
            * `light` - light
            * `link-sent` - link-sent
            * `link-received` - link-received
            * `gpu-activity` - gpu-activity
            * `step-time` - step-time
            * `bus-bandwidth` - bus-bandwidth
            * `mfu` - mfu
          x-spec-enum-id: 3e3f5bcba2247ce6
        query:
          type: string
          minLength: 1
          description: PromQL, with $filter last among the labels of each selector.
    PatchedPeriodRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 150
        kind:
          enum:
          - freeze
          - window
          type: string
          description: |-
            * `freeze` - Freeze: only emergency changes may run
            * `window` - Maintenance window: real changes must lie inside one
          x-spec-enum-id: 3482e0c29bb41109
        fabric:
          type:
          - integer
          - 'null'
          description: Empty means every fabric.
        starts_at:
          type: string
          format: date-time
        ends_at:
          type: string
          format: date-time
        repeats:
          enum:
          - daily
          - weekly
          - monthly
          - yearly
          - ''
          type: string
          description: |-
            * `daily` - daily
            * `weekly` - weekly
            * `monthly` - monthly
            * `yearly` - yearly
          x-spec-enum-id: d3d124fb9bc37cf0
        repeats_until:
          type:
          - string
          - 'null'
          format: date-time
        time_zone:
          type: string
          minLength: 1
          description: It repeats by this zone's clocks.
          maxLength: 64
    PatchedPolicyRequest:
      type: object
      properties:
        approvals:
          type: integer
          maximum: 10
          minimum: 1
          description: How many people must approve.
        needs_owners:
          type: boolean
          title: Each team that owns something touched must approve
        functions:
          type: array
          items:
            type: string
            minLength: 1
    PatchedProbeRequest:
      type: object
      properties:
        fabric:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 100
        pattern:
          enum:
          - ring
          - racks
          type: string
          description: |-
            * `ring` - Find slow links: a few hosts each round, in turn
            * `racks` - Acceptance: every pair of racks
          x-spec-enum-id: a365987f809a15d7
        connector:
          type: string
          minLength: 1
          description: The name of a connector.
          maxLength: 40
        reading:
          type: string
          minLength: 1
          description: Its reading that runs perftest, OSU or nccl-tests. It may take
            server and rail.
          maxLength: 60
        hosts:
          type: string
          description: A host list. Empty means every compute host.
          maxLength: 200000
        hosts_per_round:
          type: integer
          maximum: 1024
          minimum: 2
          description: Not for acceptance.
        baseline:
          type:
          - integer
          - 'null'
          description: Of the same benchmark.
        specification_gbps:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000.0
          minimum: 0.001
          title: Specification (Gb/s)
          description: The least that a pair must reach. Acceptance needs it.
        every_minutes:
          type:
          - integer
          - 'null'
          maximum: 525600
          minimum: 1
          title: Run every (minutes)
          description: Empty runs it only when asked. A schedule needs a scheduler's
            job list.
        runs_as_job:
          type: boolean
          title: The reading starts a job of its own
          description: Then its hosts are not reserved for it, which would shut that
            job out.
    PatchedRuleRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: Such as SymbolErrorsRising.
          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
          maxLength: 100
        fabric:
          type: integer
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
          description: With none it can be exported, but it can neither be tried nor
            guard a run.
        conditions:
          type: array
          items:
            $ref: '#/components/schemas/Condition'
        match_on:
          type: array
          items:
            type: string
            minLength: 1
          description: Labels that the conditions must share. Empty means anywhere.
        for_s:
          type: integer
          maximum: 21600
          minimum: 0
          title: For (s)
          description: How long all must hold.
        least_series:
          type: integer
          maximum: 10000000
          minimum: 1
          title: Fewest series
          description: With fewer, of the first condition, the rule has no data.
        severity:
          enum:
          - page
          - ticket
          type: string
          description: |-
            * `page` - Page
            * `ticket` - Ticket
          x-spec-enum-id: 66d16940ef09dfe0
    PatchedSloRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: Such as pretrain-mfu.
          pattern: ^[-a-zA-Z0-9_]+$
          maxLength: 100
        fabric:
          type: integer
        kind:
          enum:
          - throughput
          - mfu
          - availability
          - bus-bandwidth
          - straggler-ratio
          - drops
          type: string
          description: |-
            * `throughput` - Training throughput
            * `mfu` - Model FLOPs utilisation
            * `availability` - Job availability
            * `bus-bandwidth` - Collective bus bandwidth
            * `straggler-ratio` - Straggler ratio
            * `drops` - Drop-freeness
          x-spec-enum-id: 58154b76df70ad40
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
        query:
          type: string
          minLength: 1
          description: PromQL. The worst series decides a minute. Availability is
            a share from 0 to 1; drops are a rate.
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: A minute is bad under it, or for stragglers and drops over
            it. Availability has none; drops take 0.
        objective:
          type: number
          format: double
          maximum: 0.99999
          minimum: 0.5
          description: The share of minutes that must be good.
        period_days:
          type: integer
          maximum: 90
          minimum: 1
        preset:
          enum:
          - default
          - workbook
          type: string
          description: |-
            * `default` - Page at 14× over 5m and 1h; ticket at 3× over 30m and 6h
            * `workbook` - The SRE workbook: page at 14.4× and 6×; ticket at 1×
          x-spec-enum-id: 1e1ad4475bff24c9
          title: Burn alerts
        custom_burns:
          type: array
          items:
            $ref: '#/components/schemas/Burn'
          description: In place of the preset.
    PatchedSourceRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          description: Such as http://prometheus:9090
          maxLength: 500
        token_variable:
          description: The environment variable that holds a bearer token, such as
            FABRICOPS_TOKEN_PROMETHEUS.
          anyOf:
          - type: string
            pattern: ^FABRICOPS_TOKEN_\w+$
            maxLength: 100
          - type: string
            maxLength: 0
    PatchedTeamRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        function:
          enum:
          - network
          - platform
          - server
          - scheduler
          - storage
          - security
          - application
          type: string
          description: |-
            * `network` - Network
            * `platform` - Platform
            * `server` - Server
            * `scheduler` - Scheduler
            * `storage` - Storage
            * `security` - Security
            * `application` - Application
          x-spec-enum-id: 3ef8ebc013e6a3a5
        contact:
          type: string
          minLength: 1
          description: 'Where to reach the team: a channel, a list or a number.'
          maxLength: 300
        escalation:
          type: string
          description: Whom to try when that gets no answer.
          maxLength: 300
    PatchedUserRequest:
      type: object
      properties:
        username:
          type: string
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          pattern: ^[\w.@+-]+$
          maxLength: 150
        email:
          title: Email address
          anyOf:
          - type: string
            format: email
            maxLength: 254
          - type: string
            maxLength: 0
        role:
          enum:
          - viewer
          - operator
          - approver
          - admin
          type: string
          x-spec-enum-id: 57cae28482ad298e
          description: |-
            Viewers read. Operators plan, run and abort. Approvers also approve. Admins also configure.

            * `viewer` - Viewer
            * `operator` - Operator
            * `approver` - Approver
            * `admin` - Admin
        teams:
          type: array
          items:
            type: string
            minLength: 1
        time_zone:
          type: string
          description: Empty follows the browser.
          maxLength: 64
        is_active:
          type: boolean
          title: Active
          description: Designates whether this user should be treated as active. Unselect
            this instead of deleting accounts.
        is_service:
          type: boolean
          title: Service account
          description: 'A program: it uses tokens, cannot log in, and never approves.'
        password:
          type: string
          writeOnly: true
          minLength: 1
    PatchedWebhookRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          description: Each event is posted here as JSON, signed as Standard Webhooks
            describes.
          maxLength: 1000
        events:
          type: array
          items:
            type: string
            minLength: 1
          description: Actions or patterns, such as change.*. Empty means all.
          maxItems: 100
        is_active:
          type: boolean
          title: Active
    Period:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 150
        kind:
          enum:
          - freeze
          - window
          type: string
          description: |-
            * `freeze` - Freeze: only emergency changes may run
            * `window` - Maintenance window: real changes must lie inside one
          x-spec-enum-id: 3482e0c29bb41109
        fabric:
          type:
          - integer
          - 'null'
          description: Empty means every fabric.
        starts_at:
          type: string
          format: date-time
        ends_at:
          type: string
          format: date-time
        repeats:
          enum:
          - daily
          - weekly
          - monthly
          - yearly
          - ''
          type: string
          description: |-
            * `daily` - daily
            * `weekly` - weekly
            * `monthly` - monthly
            * `yearly` - yearly
          x-spec-enum-id: d3d124fb9bc37cf0
        repeats_until:
          type:
          - string
          - 'null'
          format: date-time
        time_zone:
          type: string
          description: It repeats by this zone's clocks.
          maxLength: 64
      required:
      - ends_at
      - id
      - name
      - starts_at
    PeriodRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 150
        kind:
          enum:
          - freeze
          - window
          type: string
          description: |-
            * `freeze` - Freeze: only emergency changes may run
            * `window` - Maintenance window: real changes must lie inside one
          x-spec-enum-id: 3482e0c29bb41109
        fabric:
          type:
          - integer
          - 'null'
          description: Empty means every fabric.
        starts_at:
          type: string
          format: date-time
        ends_at:
          type: string
          format: date-time
        repeats:
          enum:
          - daily
          - weekly
          - monthly
          - yearly
          - ''
          type: string
          description: |-
            * `daily` - daily
            * `weekly` - weekly
            * `monthly` - monthly
            * `yearly` - yearly
          x-spec-enum-id: d3d124fb9bc37cf0
        repeats_until:
          type:
          - string
          - 'null'
          format: date-time
        time_zone:
          type: string
          minLength: 1
          description: It repeats by this zone's clocks.
          maxLength: 64
      required:
      - ends_at
      - name
      - starts_at
    PlanVersion:
      type: object
      properties:
        number:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        plan_hash:
          type: string
          maxLength: 64
        author:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        created_at:
          type: string
          format: date-time
        document: {}
      required:
      - author
      - document
      - number
      - plan_hash
    Policy:
      type: object
      properties:
        risk:
          enum:
          - low
          - medium
          - high
          type: string
          description: |-
            * `low` - Low
            * `medium` - Medium
            * `high` - High
          x-spec-enum-id: 3cd2babd9a875ec3
          readOnly: true
        approvals:
          type: integer
          maximum: 10
          minimum: 1
          description: How many people must approve.
        needs_owners:
          type: boolean
          title: Each team that owns something touched must approve
        functions:
          type: array
          items:
            type: string
      required:
      - approvals
      - needs_owners
      - risk
    Probe:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        name:
          type: string
          maxLength: 100
        pattern:
          enum:
          - ring
          - racks
          type: string
          description: |-
            * `ring` - Find slow links: a few hosts each round, in turn
            * `racks` - Acceptance: every pair of racks
          x-spec-enum-id: a365987f809a15d7
        connector:
          type: string
          description: The name of a connector.
          maxLength: 40
        reading:
          type: string
          description: Its reading that runs perftest, OSU or nccl-tests. It may take
            server and rail.
          maxLength: 60
        hosts:
          type: string
          description: A host list. Empty means every compute host.
          maxLength: 200000
        hosts_per_round:
          type: integer
          maximum: 1024
          minimum: 2
          description: Not for acceptance.
        baseline:
          type:
          - integer
          - 'null'
          description: Of the same benchmark.
        specification_gbps:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000.0
          minimum: 0.001
          title: Specification (Gb/s)
          description: The least that a pair must reach. Acceptance needs it.
        every_minutes:
          type:
          - integer
          - 'null'
          maximum: 525600
          minimum: 1
          title: Run every (minutes)
          description: Empty runs it only when asked. A schedule needs a scheduler's
            job list.
        runs_as_job:
          type: boolean
          title: The reading starts a job of its own
          description: Then its hosts are not reserved for it, which would shut that
            job out.
        retired_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        retired_reason:
          type: string
          readOnly: true
      required:
      - connector
      - fabric
      - id
      - name
      - reading
      - retired_at
      - retired_reason
    ProbeRequest:
      type: object
      properties:
        fabric:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 100
        pattern:
          enum:
          - ring
          - racks
          type: string
          description: |-
            * `ring` - Find slow links: a few hosts each round, in turn
            * `racks` - Acceptance: every pair of racks
          x-spec-enum-id: a365987f809a15d7
        connector:
          type: string
          minLength: 1
          description: The name of a connector.
          maxLength: 40
        reading:
          type: string
          minLength: 1
          description: Its reading that runs perftest, OSU or nccl-tests. It may take
            server and rail.
          maxLength: 60
        hosts:
          type: string
          description: A host list. Empty means every compute host.
          maxLength: 200000
        hosts_per_round:
          type: integer
          maximum: 1024
          minimum: 2
          description: Not for acceptance.
        baseline:
          type:
          - integer
          - 'null'
          description: Of the same benchmark.
        specification_gbps:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000.0
          minimum: 0.001
          title: Specification (Gb/s)
          description: The least that a pair must reach. Acceptance needs it.
        every_minutes:
          type:
          - integer
          - 'null'
          maximum: 525600
          minimum: 1
          title: Run every (minutes)
          description: Empty runs it only when asked. A schedule needs a scheduler's
            job list.
        runs_as_job:
          type: boolean
          title: The reading starts a job of its own
          description: Then its hosts are not reserved for it, which would shut that
            job out.
      required:
      - connector
      - fabric
      - name
      - reading
    ProbeResult:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        verdict:
          type: string
          description: passed, failed or unknown
        host:
          type: string
          maxLength: 255
        peer:
          type: string
          maxLength: 255
        rail:
          type: string
          maxLength: 255
        started_at:
          type:
          - string
          - 'null'
          format: date-time
        detail:
          type: string
        has_crashed:
          type: boolean
        gbps:
          type:
          - number
          - 'null'
          format: double
        share:
          type:
          - number
          - 'null'
          format: double
        output:
          type:
          - integer
          - 'null'
      required:
      - host
      - id
      - peer
      - verdict
    ProbeRound:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        verdict:
          type: string
          description: passed, failed or unknown
        started_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        suspects:
          type: array
          items:
            $ref: '#/components/schemas/Suspect'
          readOnly: true
        matrix:
          type: array
          items:
            $ref: '#/components/schemas/RackPair'
          readOnly: true
        started_at:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        simulated:
          type: boolean
        note:
          type: string
        specification_gbps:
          type:
          - number
          - 'null'
          format: double
        probe:
          type: integer
        fabric:
          type: integer
      required:
      - fabric
      - id
      - matrix
      - probe
      - started_by
      - suspects
      - verdict
    Prompt:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        purpose:
          enum:
          - apply
          - undo
          - task
          - check
          - decision
          - handoff
          type: string
          description: |-
            * `apply` - Apply
            * `undo` - Undo
            * `task` - Task
            * `check` - Check
            * `decision` - Decision
            * `handoff` - Handoff
          x-spec-enum-id: 0d71a803c78f9a12
        text:
          type: string
        team:
          type: string
          maxLength: 100
        opened_at:
          type: string
          format: date-time
        closed_at:
          type:
          - string
          - 'null'
          format: date-time
        answer:
          enum:
          - done
          - failed
          - skipped
          - ''
          type: string
          description: |-
            * `done` - Done
            * `failed` - Failed
            * `skipped` - Skipped
          x-spec-enum-id: 5dd06aa3d781e761
        answered_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        done_at:
          type:
          - string
          - 'null'
          format: date-time
        note:
          type: string
        to_record:
          type: array
          items:
            type: string
          readOnly: true
      required:
      - answered_by
      - id
      - purpose
      - text
      - to_record
    RaiseRequest:
      type: object
      properties:
        targets:
          type: array
          items:
            type: string
            minLength: 1
        window_start:
          type: string
          format: date-time
        external_id:
          type: string
          minLength: 1
          maxLength: 100
      required:
      - targets
    ReasonRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 2000
      required:
      - reason
    Recurrence:
      type: object
      properties:
        repeats:
          enum:
          - daily
          - weekly
          - monthly
          - yearly
          - ''
          type: string
          x-spec-enum-id: d3d124fb9bc37cf0
          description: |-
            Empty stops it.

            * `daily` - daily
            * `weekly` - weekly
            * `monthly` - monthly
            * `yearly` - yearly
        until:
          type:
          - string
          - 'null'
          format: date-time
        time_zone:
          type: string
          maxLength: 64
        due_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        last_error:
          type: string
          readOnly: true
      required:
      - due_at
      - last_error
      - repeats
    RecurrenceRequest:
      type: object
      properties:
        repeats:
          enum:
          - daily
          - weekly
          - monthly
          - yearly
          - ''
          type: string
          x-spec-enum-id: d3d124fb9bc37cf0
          description: |-
            Empty stops it.

            * `daily` - daily
            * `weekly` - weekly
            * `monthly` - monthly
            * `yearly` - yearly
        until:
          type:
          - string
          - 'null'
          format: date-time
        time_zone:
          type: string
          minLength: 1
          maxLength: 64
      required:
      - repeats
    RemedyRequest:
      type: object
      properties:
        remedy:
          type: string
          minLength: 1
          default: ''
          description: One of the case's remedies. By default, the first.
    Reservation:
      type: object
      properties:
        wave:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        connector:
          type: string
          maxLength: 40
        starts_at:
          type: string
          format: date-time
        ends_at:
          type: string
          format: date-time
        is_placed:
          type: boolean
        last_error:
          type: string
      required:
      - connector
      - ends_at
      - starts_at
      - wave
    ReservationRequest:
      type: object
      properties:
        wave:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        connector:
          type: string
          minLength: 1
          maxLength: 40
        starts_at:
          type: string
          format: date-time
        ends_at:
          type: string
          format: date-time
        is_placed:
          type: boolean
        last_error:
          type: string
      required:
      - connector
      - ends_at
      - starts_at
      - wave
    RestoredRequest:
      type: object
      properties:
        note:
          type: string
          minLength: 1
          description: What you did, and what you saw.
          maxLength: 4000
        action:
          type: integer
          maximum: 4611686018427387904
          minimum: 1
          format: int64
      required:
      - action
      - note
    RetirementRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 2000
        targets:
          type: array
          items:
            type: string
            minLength: 1
          description: Devices and cables, by name or pattern.
      required:
      - reason
      - targets
    Review:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        reviewer:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        decision:
          enum:
          - approve
          - request-changes
          - reject
          - comment
          - post-review
          type: string
          description: |-
            * `approve` - Approve
            * `request-changes` - Request Changes
            * `reject` - Reject
            * `comment` - Comment
            * `post-review` - Post Review
          x-spec-enum-id: a0b92ced7e300c39
        comment:
          type: string
        version:
          type: integer
          readOnly: true
        created_at:
          type: string
          format: date-time
        lapse:
          enum:
          - ''
          - disabled
          - edited
          - role
          - withdrawn
          readOnly: true
          description: Why it no longer counts. Empty while it does.
      required:
      - decision
      - id
      - lapse
      - reviewer
      - version
    ReviewRequest:
      type: object
      properties:
        decision:
          enum:
          - approve
          - request-changes
          - reject
          - comment
          - post-review
          type: string
          description: |-
            * `approve` - Approve
            * `request-changes` - Request Changes
            * `reject` - Reject
            * `comment` - Comment
            * `post-review` - Post Review
          x-spec-enum-id: a0b92ced7e300c39
        comment:
          type: string
        created_at:
          type: string
          format: date-time
      required:
      - decision
    Revision:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        number:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        digest:
          type: string
          readOnly: true
        filename:
          type: string
          readOnly: true
        format:
          type: string
          readOnly: true
        partial:
          type: boolean
          readOnly: true
        overlays:
          type: array
          items:
            type: string
          readOnly: true
        counts: {}
        warnings:
          type: array
          items:
            type: string
          readOnly: true
        inferences:
          type: array
          items:
            type: string
          readOnly: true
        skipped_lines:
          type: array
          items:
            $ref: '#/components/schemas/SkippedLine'
          readOnly: true
        captured_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        created_at:
          type: string
          format: date-time
        created_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        analysis:
          allOf:
          - $ref: '#/components/schemas/Analysis'
          readOnly: true
      required:
      - analysis
      - captured_at
      - counts
      - created_by
      - digest
      - fabric
      - filename
      - format
      - id
      - inferences
      - number
      - overlays
      - partial
      - skipped_lines
      - warnings
    RevisionRequest:
      type: object
      properties:
        fabric:
          type: integer
        number:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        counts: {}
        created_at:
          type: string
          format: date-time
      required:
      - counts
      - fabric
      - number
    RollbackNoteRequest:
      type: object
      properties:
        note:
          type: string
          minLength: 1
          description: What you did, and what you saw.
          maxLength: 4000
      required:
      - note
    Rule:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          description: Such as SymbolErrorsRising.
          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
          maxLength: 100
        fabric:
          type: integer
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
          description: With none it can be exported, but it can neither be tried nor
            guard a run.
        conditions:
          type: array
          items:
            $ref: '#/components/schemas/Condition'
        match_on:
          type: array
          items:
            type: string
          description: Labels that the conditions must share. Empty means anywhere.
        for_s:
          type: integer
          maximum: 21600
          minimum: 0
          title: For (s)
          description: How long all must hold.
        least_series:
          type: integer
          maximum: 10000000
          minimum: 1
          title: Fewest series
          description: With fewer, of the first condition, the rule has no data.
        severity:
          enum:
          - page
          - ticket
          type: string
          description: |-
            * `page` - Page
            * `ticket` - Ticket
          x-spec-enum-id: 66d16940ef09dfe0
        expression:
          type: string
          readOnly: true
          description: As PromQL.
      required:
      - conditions
      - expression
      - fabric
      - id
      - name
    RuleRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: Such as SymbolErrorsRising.
          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
          maxLength: 100
        fabric:
          type: integer
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
          description: With none it can be exported, but it can neither be tried nor
            guard a run.
        conditions:
          type: array
          items:
            $ref: '#/components/schemas/Condition'
        match_on:
          type: array
          items:
            type: string
            minLength: 1
          description: Labels that the conditions must share. Empty means anywhere.
        for_s:
          type: integer
          maximum: 21600
          minimum: 0
          title: For (s)
          description: How long all must hold.
        least_series:
          type: integer
          maximum: 10000000
          minimum: 1
          title: Fewest series
          description: With fewer, of the first condition, the rule has no data.
        severity:
          enum:
          - page
          - ticket
          type: string
          description: |-
            * `page` - Page
            * `ticket` - Ticket
          x-spec-enum-id: 66d16940ef09dfe0
      required:
      - conditions
      - fabric
      - name
    RuleTrialRequest:
      type: object
      properties:
        fabric:
          type: integer
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
          description: With none it can be exported, but it can neither be tried nor
            guard a run.
        conditions:
          type: array
          items:
            $ref: '#/components/schemas/Condition'
        match_on:
          type: array
          items:
            type: string
            minLength: 1
          description: Labels that the conditions must share. Empty means anywhere.
        for_s:
          type: integer
          maximum: 21600
          minimum: 0
          title: For (s)
          description: How long all must hold.
        least_series:
          type: integer
          maximum: 10000000
          minimum: 1
          title: Fewest series
          description: With fewer, of the first condition, the rule has no data.
        severity:
          enum:
          - page
          - ticket
          type: string
          description: |-
            * `page` - Page
            * `ticket` - Ticket
          x-spec-enum-id: 66d16940ef09dfe0
        hours:
          type: number
          format: double
          default: 24.0
          description: How far back to look.
      required:
      - conditions
      - fabric
    Run:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        title:
          type: string
          maxLength: 300
        fabric:
          type: integer
        revision:
          type: integer
        simulated:
          type: boolean
        state:
          enum:
          - running
          - holding
          - rolling-back
          - rollback-failed
          - recovering
          - completed
          - aborted
          type: string
          description: |-
            * `running` - running
            * `holding` - holding
            * `rolling-back` - rolling-back
            * `rollback-failed` - rollback-failed
            * `recovering` - recovering
            * `completed` - completed
            * `aborted` - aborted
          x-spec-enum-id: e18a4d54f1ef6d3e
        cursor:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        hold_reason:
          type: string
        hold_requested:
          type: boolean
        may_overrun:
          type: boolean
        abort_requested_at:
          type:
          - string
          - 'null'
          format: date-time
        abort_reason:
          type: string
        baseline:
          type:
          - integer
          - 'null'
        started_by:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        rollback_owner:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        decision_owner:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        started_at:
          type: string
          format: date-time
        reverse_by:
          type: string
          format: date-time
        ends_by:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        steps:
          type: array
          items:
            anyOf:
            - $ref: '#/components/schemas/TakeBaseline'
            - $ref: '#/components/schemas/Act'
            - $ref: '#/components/schemas/Verify'
            - $ref: '#/components/schemas/Undo'
            - $ref: '#/components/schemas/Watch'
            - $ref: '#/components/schemas/Settle'
            - $ref: '#/components/schemas/Task'
            - $ref: '#/components/schemas/Decide'
            - $ref: '#/components/schemas/Handoff'
            discriminator:
              propertyName: kind
              mapping:
                baseline: '#/components/schemas/TakeBaseline'
                action: '#/components/schemas/Act'
                check: '#/components/schemas/Verify'
                undo: '#/components/schemas/Undo'
                watch: '#/components/schemas/Watch'
                wait-stable: '#/components/schemas/Settle'
                task: '#/components/schemas/Task'
                decision: '#/components/schemas/Decide'
                handoff: '#/components/schemas/Handoff'
          readOnly: true
        guards:
          allOf:
          - $ref: '#/components/schemas/Guards'
          readOnly: true
        rollback_steps:
          type: string
        actions:
          type: array
          items:
            $ref: '#/components/schemas/Action'
        prompts:
          type: array
          items:
            $ref: '#/components/schemas/Prompt'
        evidence:
          type: array
          items:
            $ref: '#/components/schemas/Evidence'
      required:
      - actions
      - decision_owner
      - ends_by
      - evidence
      - fabric
      - guards
      - id
      - prompts
      - reverse_by
      - revision
      - rollback_owner
      - simulated
      - started_by
      - steps
      - title
    RunBrief:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        title:
          type: string
          maxLength: 300
        fabric:
          type: integer
        state:
          enum:
          - running
          - holding
          - rolling-back
          - rollback-failed
          - recovering
          - completed
          - aborted
          type: string
          description: |-
            * `running` - running
            * `holding` - holding
            * `rolling-back` - rolling-back
            * `rollback-failed` - rollback-failed
            * `recovering` - recovering
            * `completed` - completed
            * `aborted` - aborted
          x-spec-enum-id: e18a4d54f1ef6d3e
        simulated:
          type: boolean
        started_at:
          type: string
          format: date-time
      required:
      - fabric
      - id
      - simulated
      - title
    Runbook:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          readOnly: true
          pattern: ^[-a-zA-Z0-9_]+$
        version:
          type: integer
          readOnly: true
        text:
          type: string
          description: The YAML.
        author:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        drift:
          type: array
          items:
            $ref: '#/components/schemas/Departure'
          readOnly: true
      required:
      - author
      - created_at
      - drift
      - id
      - name
      - text
      - version
    RunbookRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
          description: The YAML.
        based_on:
          type: integer
          writeOnly: true
          description: Refused unless it is the newest.
      required:
      - text
    Silence:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        alertmanager:
          type: integer
        origin_url:
          type: string
          maxLength: 200
        comment:
          type: string
        matchers:
          type: array
          items:
            $ref: '#/components/schemas/Matcher'
          readOnly: true
        state:
          enum:
          - setting
          - active
          - removing
          - removed
          type: string
          description: |-
            * `setting` - Setting
            * `active` - Active
            * `removing` - Removing
            * `removed` - Removed
          x-spec-enum-id: aea8100f1849f243
        created_at:
          type: string
          format: date-time
        ends_at:
          type: string
          format: date-time
        last_error:
          type: string
      required:
      - alertmanager
      - comment
      - ends_at
      - id
      - matchers
      - origin_url
    SilenceRequestRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 2000
        hours:
          type: number
          format: double
          maximum: 168
          minimum: 0.1
          default: 2.0
      required:
      - reason
    Silences:
      type: object
      properties:
        silences:
          type: array
          items:
            $ref: '#/components/schemas/Silence'
      required:
      - silences
    Slo:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          description: Such as pretrain-mfu.
          pattern: ^[-a-zA-Z0-9_]+$
          maxLength: 100
        fabric:
          type: integer
        kind:
          enum:
          - throughput
          - mfu
          - availability
          - bus-bandwidth
          - straggler-ratio
          - drops
          type: string
          description: |-
            * `throughput` - Training throughput
            * `mfu` - Model FLOPs utilisation
            * `availability` - Job availability
            * `bus-bandwidth` - Collective bus bandwidth
            * `straggler-ratio` - Straggler ratio
            * `drops` - Drop-freeness
          x-spec-enum-id: 58154b76df70ad40
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
        query:
          type: string
          description: PromQL. The worst series decides a minute. Availability is
            a share from 0 to 1; drops are a rate.
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: A minute is bad under it, or for stragglers and drops over
            it. Availability has none; drops take 0.
        objective:
          type: number
          format: double
          maximum: 0.99999
          minimum: 0.5
          description: The share of minutes that must be good.
        period_days:
          type: integer
          maximum: 90
          minimum: 1
        preset:
          enum:
          - default
          - workbook
          type: string
          description: |-
            * `default` - Page at 14× over 5m and 1h; ticket at 3× over 30m and 6h
            * `workbook` - The SRE workbook: page at 14.4× and 6×; ticket at 1×
          x-spec-enum-id: 1e1ad4475bff24c9
          title: Burn alerts
        custom_burns:
          type: array
          items:
            $ref: '#/components/schemas/Burn'
          description: In place of the preset.
        burns:
          type: array
          items:
            $ref: '#/components/schemas/Burn'
          readOnly: true
        provenance:
          type: string
          readOnly: true
        budget:
          allOf:
          - $ref: '#/components/schemas/Budget'
          readOnly: true
        evaluated_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        last_error:
          type: string
          readOnly: true
      required:
      - budget
      - burns
      - evaluated_at
      - fabric
      - id
      - kind
      - last_error
      - name
      - provenance
      - query
    SloBrief:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          description: Such as pretrain-mfu.
          pattern: ^[-a-zA-Z0-9_]+$
          maxLength: 100
        fabric:
          type: integer
        simulated:
          type: boolean
        budget:
          allOf:
          - $ref: '#/components/schemas/Budget'
          readOnly: true
        evaluated_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
      required:
      - budget
      - evaluated_at
      - fabric
      - id
      - name
      - simulated
    SloRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: Such as pretrain-mfu.
          pattern: ^[-a-zA-Z0-9_]+$
          maxLength: 100
        fabric:
          type: integer
        kind:
          enum:
          - throughput
          - mfu
          - availability
          - bus-bandwidth
          - straggler-ratio
          - drops
          type: string
          description: |-
            * `throughput` - Training throughput
            * `mfu` - Model FLOPs utilisation
            * `availability` - Job availability
            * `bus-bandwidth` - Collective bus bandwidth
            * `straggler-ratio` - Straggler ratio
            * `drops` - Drop-freeness
          x-spec-enum-id: 58154b76df70ad40
        source:
          type:
          - integer
          - 'null'
          title: Prometheus
        query:
          type: string
          minLength: 1
          description: PromQL. The worst series decides a minute. Availability is
            a share from 0 to 1; drops are a rate.
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: A minute is bad under it, or for stragglers and drops over
            it. Availability has none; drops take 0.
        objective:
          type: number
          format: double
          maximum: 0.99999
          minimum: 0.5
          description: The share of minutes that must be good.
        period_days:
          type: integer
          maximum: 90
          minimum: 1
        preset:
          enum:
          - default
          - workbook
          type: string
          description: |-
            * `default` - Page at 14× over 5m and 1h; ticket at 3× over 30m and 6h
            * `workbook` - The SRE workbook: page at 14.4× and 6×; ticket at 1×
          x-spec-enum-id: 1e1ad4475bff24c9
          title: Burn alerts
        custom_burns:
          type: array
          items:
            $ref: '#/components/schemas/Burn'
          description: In place of the preset.
      required:
      - fabric
      - kind
      - name
      - query
    Source:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        url:
          type: string
          description: Such as http://prometheus:9090
          maxLength: 500
        token_variable:
          description: The environment variable that holds a bearer token, such as
            FABRICOPS_TOKEN_PROMETHEUS.
          anyOf:
          - type: string
            pattern: ^FABRICOPS_TOKEN_\w+$
            maxLength: 100
          - type: string
            maxLength: 0
        tested_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        last_error:
          type: string
          readOnly: true
        retired_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        retired_reason:
          type: string
          readOnly: true
      required:
      - id
      - last_error
      - name
      - retired_at
      - retired_reason
      - tested_at
      - url
    SourceRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          description: Such as http://prometheus:9090
          maxLength: 500
        token_variable:
          description: The environment variable that holds a bearer token, such as
            FABRICOPS_TOKEN_PROMETHEUS.
          anyOf:
          - type: string
            pattern: ^FABRICOPS_TOKEN_\w+$
            maxLength: 100
          - type: string
            maxLength: 0
      required:
      - name
      - url
    StatedContextRequest:
      type: object
      description: What a series of numbers cannot say of itself.
      properties:
        node_count:
          type: integer
          maximum: 10000000
          minimum: 1
        rank_placement:
          type: string
          minLength: 1
          maxLength: 200
        message_sizes:
          type: array
          items:
            type: integer
            maximum: 1152921504606846976
            minimum: 0
            format: int64
        software_versions:
          type: object
          additionalProperties:
            type: string
            minLength: 1
            maxLength: 200
        settings:
          type: object
          additionalProperties:
            type: string
            minLength: 1
            maxLength: 200
    Team:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        function:
          enum:
          - network
          - platform
          - server
          - scheduler
          - storage
          - security
          - application
          type: string
          description: |-
            * `network` - Network
            * `platform` - Platform
            * `server` - Server
            * `scheduler` - Scheduler
            * `storage` - Storage
            * `security` - Security
            * `application` - Application
          x-spec-enum-id: 3ef8ebc013e6a3a5
        contact:
          type: string
          description: 'Where to reach the team: a channel, a list or a number.'
          maxLength: 300
        escalation:
          type: string
          description: Whom to try when that gets no answer.
          maxLength: 300
      required:
      - contact
      - function
      - id
      - name
    TeamRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        function:
          enum:
          - network
          - platform
          - server
          - scheduler
          - storage
          - security
          - application
          type: string
          description: |-
            * `network` - Network
            * `platform` - Platform
            * `server` - Server
            * `scheduler` - Scheduler
            * `storage` - Storage
            * `security` - Security
            * `application` - Application
          x-spec-enum-id: 3ef8ebc013e6a3a5
        contact:
          type: string
          minLength: 1
          description: 'Where to reach the team: a channel, a list or a number.'
          maxLength: 300
        escalation:
          type: string
          description: Whom to try when that gets no answer.
          maxLength: 300
      required:
      - contact
      - function
      - name
    Template:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 150
        fabric:
          type: integer
          readOnly: true
        allowed_targets:
          type: array
          items:
            type: string
        max_targets:
          type: integer
          maximum: 1000
          minimum: 1
        max_risk:
          enum:
          - low
          - medium
          - high
          type: string
          description: |-
            * `low` - Low
            * `medium` - Medium
            * `high` - High
          x-spec-enum-id: 3cd2babd9a875ec3
        includes_consents:
          type: boolean
          title: Its approval includes the written consents
          description: For steps that cannot be undone, such as a replacement. An
            approver reviews each use afterwards.
        method:
          readOnly: true
        state:
          type: string
          readOnly: true
          description: submitted, approved, lapsed or retired.
        approvers:
          type: array
          items:
            type: string
          readOnly: true
          description: Those whose approval stands.
        unmatched:
          type: array
          items:
            type: string
          readOnly: true
          description: Allowed targets that match nothing.
      required:
      - allowed_targets
      - approvers
      - fabric
      - id
      - method
      - name
      - state
      - unmatched
    TemplateRequest:
      type: object
      properties:
        change:
          type: integer
          writeOnly: true
          description: The change whose method it takes.
        name:
          type: string
          minLength: 1
          maxLength: 150
        allowed_targets:
          type: array
          items:
            type: string
            minLength: 1
        max_targets:
          type: integer
          maximum: 1000
          minimum: 1
        max_risk:
          enum:
          - low
          - medium
          - high
          type: string
          description: |-
            * `low` - Low
            * `medium` - Medium
            * `high` - High
          x-spec-enum-id: 3cd2babd9a875ec3
        includes_consents:
          type: boolean
          title: Its approval includes the written consents
          description: For steps that cannot be undone, such as a replacement. An
            approver reviews each use afterwards.
      required:
      - allowed_targets
      - change
      - name
    Ticket:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        change:
          type: integer
        connection:
          type: string
        key:
          type: string
          description: Empty creates a ticket.
          maxLength: 100
        url:
          type: string
          readOnly: true
        is_confirmed:
          type: boolean
          description: Until then it is only read. Send true only for a key that nobody
            typed.
        title:
          type: string
          readOnly: true
        objection:
          enum:
          - cancelled
          - rejected
          - on-hold
          - moved
          - other-state
          - ''
          type: string
          description: |-
            * `cancelled` - is cancelled
            * `rejected` - is rejected
            * `on-hold` - is on hold
            * `moved` - has another window than the plan
            * `other-state` - is in a state that does not come before the work
          x-spec-enum-id: 4352ee5596919972
          readOnly: true
        read_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        remote_state:
          type: string
          readOnly: true
        remote_state_name:
          type: string
          readOnly: true
          description: Such as Scheduled, where `remote_state` is -2.
        asked_hash:
          type: string
          readOnly: true
        attached_digest:
          type: string
          readOnly: true
        synced_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
        warning:
          type: string
          readOnly: true
          description: Where the ticket is not in step.
        error:
          type: string
          readOnly: true
          description: Why the last try failed.
        failing_since:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
      required:
      - asked_hash
      - attached_digest
      - change
      - connection
      - error
      - failing_since
      - id
      - objection
      - read_at
      - remote_state
      - remote_state_name
      - synced_at
      - title
      - url
      - warning
    TicketRequest:
      type: object
      properties:
        change:
          type: integer
        connection:
          type: string
          minLength: 1
        key:
          type: string
          description: Empty creates a ticket.
          maxLength: 100
        is_confirmed:
          type: boolean
          description: Until then it is only read. Send true only for a key that nobody
            typed.
      required:
      - change
      - connection
    Token:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        user:
          type: string
          description: An admin may name a service account. Otherwise the caller.
        name:
          type: string
          maxLength: 100
        scope:
          enum:
          - write
          - read
          - calendar
          type: string
          description: |-
            * `write` - All that its owner may do
            * `read` - Read only
            * `calendar` - The calendar feed only
          x-spec-enum-id: 2f6178c8b2817dcf
        secret:
          type:
          - string
          - 'null'
          readOnly: true
          description: Shown once, when it is made.
        created_at:
          type: string
          format: date-time
          readOnly: true
        expires_at:
          type: string
          format: date-time
          readOnly: true
        revoked_at:
          type:
          - string
          - 'null'
          format: date-time
          readOnly: true
      required:
      - created_at
      - expires_at
      - id
      - name
      - revoked_at
      - secret
    TokenRequest:
      type: object
      properties:
        user:
          type: string
          minLength: 1
          description: An admin may name a service account. Otherwise the caller.
        name:
          type: string
          minLength: 1
          maxLength: 100
        scope:
          enum:
          - write
          - read
          - calendar
          type: string
          description: |-
            * `write` - All that its owner may do
            * `read` - Read only
            * `calendar` - The calendar feed only
          x-spec-enum-id: 2f6178c8b2817dcf
        days:
          type: integer
          maximum: 3650
          minimum: 1
          writeOnly: true
      required:
      - name
    ToolOutput:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        fabric:
          type: integer
        revision:
          type: integer
        host:
          type: string
          maxLength: 255
        peer:
          type: string
          maxLength: 255
        filename:
          type: string
          maxLength: 255
        format:
          type: string
          maxLength: 40
        health:
          enum:
          - healthy
          - sick
          - unknown
          type: string
          description: |-
            * `healthy` - Healthy
            * `sick` - Sick
            * `unknown` - Unknown
          x-spec-enum-id: 632f5f1f96736112
        headline:
          type: string
        provenance:
          enum:
          - measured
          - uploaded
          - simulated
          type: string
          description: |-
            * `measured` - Measured
            * `uploaded` - Uploaded
            * `simulated` - Simulated
          x-spec-enum-id: 67cec356a8240e2d
        captured_at:
          type: string
          format: date-time
        created_at:
          type: string
          format: date-time
        created_by:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        read_by:
          type: string
          maxLength: 100
        withdrawn_at:
          type:
          - string
          - 'null'
          format: date-time
        withdrawn_reason:
          type: string
        summary:
          type: object
          readOnly: true
        findings:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
          readOnly: true
        context:
          allOf:
          - $ref: '#/components/schemas/Context'
          readOnly: true
        coverage:
          allOf:
          - $ref: '#/components/schemas/OutputCoverage'
          readOnly: true
        time_zone:
          type: string
        measurements:
          type: array
          items:
            $ref: '#/components/schemas/Measurement'
          readOnly: true
      required:
      - captured_at
      - context
      - coverage
      - created_by
      - fabric
      - filename
      - findings
      - format
      - health
      - id
      - measurements
      - provenance
      - revision
      - summary
      - time_zone
    ToolOutputUploadRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        fabric:
          type: integer
        host:
          type: string
          description: Where the tool ran.
          maxLength: 255
        peer:
          type: string
          description: A benchmark's far end.
          maxLength: 255
        format:
          enum:
          - perftest-json
          - nccl-tests-json
          - ibdiagnet
          - ibdiagnet-log
          - nccl-tests
          - osu
          - perftest
          - training-log
          - ibqueryerrors
          - perfquery
          - ibportstate
          - mlxlink
          - ibstat
          - ibstatus
          - ibv_devinfo
          - sminfo
          - mlnx_qos
          - ecn
          - ucx_info
          - rdma-statistic
          - ethtool
          - transport-log
          - grafana-csv
          type: string
          x-spec-enum-id: f670016de359acdc
          description: |-
            Recognised, if absent.

            * `perftest-json` - perftest-json
            * `nccl-tests-json` - nccl-tests-json
            * `ibdiagnet` - ibdiagnet
            * `ibdiagnet-log` - ibdiagnet-log
            * `nccl-tests` - nccl-tests
            * `osu` - osu
            * `perftest` - perftest
            * `training-log` - training-log
            * `ibqueryerrors` - ibqueryerrors
            * `perfquery` - perfquery
            * `ibportstate` - ibportstate
            * `mlxlink` - mlxlink
            * `ibstat` - ibstat
            * `ibstatus` - ibstatus
            * `ibv_devinfo` - ibv_devinfo
            * `sminfo` - sminfo
            * `mlnx_qos` - mlnx_qos
            * `ecn` - ecn
            * `ucx_info` - ucx_info
            * `rdma-statistic` - rdma-statistic
            * `ethtool` - ethtool
            * `transport-log` - transport-log
            * `grafana-csv` - grafana-csv
        captured_at:
          type: string
          format: date-time
          description: If absent, the last time in the output, or now.
        time_zone:
          type: string
          minLength: 1
          description: For times that name no zone; yours or UTC if absent.
      required:
      - fabric
    TraceWindowRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
        column:
          type: string
          minLength: 1
          description: The heading of the throughput.
        time_zone:
          type: string
          minLength: 1
          description: For times that name no zone; UTC if absent.
        since:
          type: string
          format: date-time
          description: Earlier samples are left out.
        until:
          type: string
          format: date-time
          description: Later samples are left out.
    UploadRequest:
      type: object
      description: 'A file: as `file` in a multipart request, or its text as `content`.'
      properties:
        file:
          type: string
          format: binary
        content:
          type: string
        filename:
          type: string
          minLength: 1
          maxLength: 255
    User:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        username:
          type: string
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          pattern: ^[\w.@+-]+$
          maxLength: 150
        email:
          title: Email address
          anyOf:
          - type: string
            format: email
            maxLength: 254
          - type: string
            maxLength: 0
        role:
          enum:
          - viewer
          - operator
          - approver
          - admin
          type: string
          x-spec-enum-id: 57cae28482ad298e
          description: |-
            Viewers read. Operators plan, run and abort. Approvers also approve. Admins also configure.

            * `viewer` - Viewer
            * `operator` - Operator
            * `approver` - Approver
            * `admin` - Admin
        teams:
          type: array
          items:
            type: string
        time_zone:
          type: string
          description: Empty follows the browser.
          maxLength: 64
        is_active:
          type: boolean
          title: Active
          description: Designates whether this user should be treated as active. Unselect
            this instead of deleting accounts.
        is_service:
          type: boolean
          title: Service account
          description: 'A program: it uses tokens, cannot log in, and never approves.'
      required:
      - id
      - username
    UserRequest:
      type: object
      properties:
        username:
          type: string
          minLength: 1
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          pattern: ^[\w.@+-]+$
          maxLength: 150
        email:
          title: Email address
          anyOf:
          - type: string
            format: email
            maxLength: 254
          - type: string
            maxLength: 0
        role:
          enum:
          - viewer
          - operator
          - approver
          - admin
          type: string
          x-spec-enum-id: 57cae28482ad298e
          description: |-
            Viewers read. Operators plan, run and abort. Approvers also approve. Admins also configure.

            * `viewer` - Viewer
            * `operator` - Operator
            * `approver` - Approver
            * `admin` - Admin
        teams:
          type: array
          items:
            type: string
            minLength: 1
        time_zone:
          type: string
          description: Empty follows the browser.
          maxLength: 64
        is_active:
          type: boolean
          title: Active
          description: Designates whether this user should be treated as active. Unselect
            this instead of deleting accounts.
        is_service:
          type: boolean
          title: Service account
          description: 'A program: it uses tokens, cannot log in, and never approves.'
        password:
          type: string
          writeOnly: true
          minLength: 1
      required:
      - username
    WaveDoneRequest:
      type: object
      properties:
        change:
          type: string
          minLength: 1
          description: Its number, or its ticket's ID.
          maxLength: 100
        evidence:
          type: string
          minLength: 1
          maxLength: 262144
      required:
      - change
    Webhook:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        url:
          type: string
          description: Each event is posted here as JSON, signed as Standard Webhooks
            describes.
          maxLength: 1000
        events:
          type: array
          items:
            type: string
          description: Actions or patterns, such as change.*. Empty means all.
          maxItems: 100
        is_active:
          type: boolean
          title: Active
        secret:
          type:
          - string
          - 'null'
          readOnly: true
          description: Shown once, when it is made.
      required:
      - id
      - name
      - secret
      - url
    WebhookRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          description: Each event is posted here as JSON, signed as Standard Webhooks
            describes.
          maxLength: 1000
        events:
          type: array
          items:
            type: string
            minLength: 1
          description: Actions or patterns, such as change.*. Empty means all.
          maxItems: 100
        is_active:
          type: boolean
          title: Active
      required:
      - name
      - url
    WindowRequest:
      type: object
      properties:
        hours:
          type: number
          format: double
          maximum: 2160
          minimum: 0.01
          description: 1, if absent.
        until:
          type: string
          format: date-time
          description: The window's end. Now, if absent.
        source:
          type: integer
        query:
          type: string
          minLength: 1
          description: The baseline's own, if absent.
          maxLength: 4000
    Act:
      title: Act
      description: Changes something through a driver. Whatever ends the run, it is
        undone, unless it `needs` a consent.
      type: object
      properties:
        kind:
          enum:
          - action
        title:
          type: string
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        expected_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        confirmed_with:
          type: integer
          default: 0
        connector:
          type: string
        operation:
          type: string
        targets:
          type: array
          items:
            type: string
        arguments:
          type: object
          additionalProperties:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
          default: {}
        instruction:
          type: string
          default: ''
        record:
          type: array
          items:
            type: string
          default: []
        id:
          type: string
        on_hosts:
          type: boolean
          default: false
        needs:
          anyOf:
          - enum:
            - job-owner-consent
            - written-approval
          - type: 'null'
          default: null
        precondition:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        undo_instruction:
          type: string
          default: ''
        timeout_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        undo_timeout_s:
          type: number
          default: 60
      required:
      - kind
      - title
      - connector
      - operation
      - targets
      - id
    Added:
      title: Added
      type: object
      properties:
        skipped:
          type: array
          items:
            type: string
      required:
      - skipped
    AlertNotification:
      title: AlertNotification
      type: object
      properties:
        alerts:
          type: array
          items:
            $ref: '#/components/schemas/NotifiedAlert'
        truncatedAlerts:
          type: integer
          default: 0
      required:
      - alerts
    AspectResult:
      title: AspectResult
      type: object
      properties:
        aspect:
          enum:
          - affinity
          - counters
          - links
          - routing
          - workload
        status:
          enum:
          - back
          - not-back
          - unchecked
          - unknown
        proofs:
          type: array
          items:
            $ref: '#/components/schemas/Proof'
      required:
      - aspect
      - status
      - proofs
    BaselineContext:
      title: BaselineContext
      description: None or empty where it is not known.
      type: object
      properties:
        node_count:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        rank_placement:
          type: string
          default: ''
        message_sizes:
          type: array
          items:
            type: integer
          default: []
        software_versions:
          type: object
          additionalProperties:
            type: string
          default: {}
        settings:
          type: object
          additionalProperties:
            type: string
          default: {}
        routing:
          type: string
          default: ''
        maintenance:
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
          default: null
        topology_revision:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
      required: []
    BlastRadius:
      title: BlastRadius
      description: Devices are given as host lists.
      type: object
      properties:
        switches_down:
          type: string
        domains_down:
          type: array
          items:
            type: string
        links_down:
          type: integer
        hosts_lost:
          type: string
        hosts_degraded:
          type: string
        storage_lost:
          type: string
          default: ''
        hosts_lost_already:
          type: string
          default: ''
        hosts_degraded_already:
          type: string
          default: ''
        storage_lost_already:
          type: string
          default: ''
      required:
      - switches_down
      - domains_down
      - links_down
      - hosts_lost
      - hosts_degraded
    Bracket:
      title: Bracket
      description: 'Holds the true value: `low` comes from a proof, `high` from a
        cut that can be shown.'
      type: object
      properties:
        low:
          type: number
        high:
          type: number
      required:
      - low
      - high
    Budget:
      title: Budget
      type: object
      properties:
        state:
          enum:
          - spent
          - unknown
          - within
        reason:
          type: string
          default: ''
        left:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        bad_minutes:
          type: number
          default: 0
        measured_minutes:
          type: integer
          default: 0
        burns:
          type: array
          items:
            $ref: '#/components/schemas/BurnState'
          default: []
      required:
      - state
    Burn:
      title: Burn
      description: Fires while the budget burns over `factor` times too fast in both
        windows.
      type: object
      properties:
        severity:
          enum:
          - page
          - ticket
        factor:
          type: number
          exclusiveMinimum: 0
          maximum: 10000
        short_s:
          type: integer
          minimum: 60
          maximum: 604800
          multipleOf: 60
        long_s:
          type: integer
          minimum: 60
          maximum: 604800
          multipleOf: 60
      required:
      - severity
      - factor
      - short_s
      - long_s
      additionalProperties: false
    BurnState:
      title: BurnState
      type: object
      properties:
        burn:
          $ref: '#/components/schemas/Burn'
        state:
          enum:
          - firing
          - quiet
          - unknown
        short_rate:
          anyOf:
          - type: number
          - type: 'null'
        long_rate:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - burn
      - state
      - short_rate
      - long_rate
    BusyLink:
      title: BusyLink
      type: object
      properties:
        link:
          type: string
        towards:
          type: string
        load:
          type: number
        full_at_gbps:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - link
      - towards
      - load
      - full_at_gbps
    CalendarEntry:
      title: CalendarEntry
      type: object
      properties:
        kind:
          enum:
          - change
          - freeze
          - window
        id:
          type: integer
        title:
          type: string
        starts_at:
          type: string
        ends_at:
          type: string
        state:
          type: string
        url:
          type: string
          default: ''
        simulated:
          type: boolean
          default: false
        objection:
          type: string
          default: ''
        rollback_state:
          type: string
          default: ''
        window:
          type: integer
          default: 1
        fabric:
          type: string
          default: ''
      required:
      - kind
      - id
      - title
      - starts_at
      - ends_at
      - state
    CalendarSpan:
      title: CalendarSpan
      description: '`capacity` is given for one fabric only.'
      type: object
      properties:
        entries:
          type: array
          items:
            $ref: '#/components/schemas/CalendarEntry'
        capacity:
          type: array
          items:
            $ref: '#/components/schemas/CapacitySpan'
      required:
      - entries
      - capacity
    CapacityNow:
      title: CapacityNow
      description: Modelled, and judged against the intact fabric with the same hosts
        emptied.
      type: object
      properties:
        impact:
          $ref: '#/components/schemas/Impact'
        floor:
          type: number
        doubt:
          type: string
        faults:
          type: integer
        out:
          type: array
          items:
            type: string
        pods:
          type: array
          items:
            $ref: '#/components/schemas/PodCapacity'
      required:
      - impact
      - floor
      - doubt
      - faults
      - out
      - pods
    CapacitySpan:
      title: CapacitySpan
      description: The least that approved and running changes could leave, with the
        present faults. None is unknown.
      type: object
      properties:
        starts_at:
          type: string
        ends_at:
          type: string
        changes:
          type: array
          items:
            type: integer
        lowest_share:
          anyOf:
          - type: number
          - type: 'null'
        simulated:
          type: boolean
      required:
      - starts_at
      - ends_at
      - changes
      - lowest_share
      - simulated
    CaseBrief:
      title: CaseBrief
      type: object
      properties:
        id:
          type: integer
        title:
          type: string
        recommendation:
          type: string
        simulated:
          type: boolean
        change:
          anyOf:
          - type: integer
          - type: 'null'
        change_state:
          anyOf:
          - type: string
          - type: 'null'
        remedy:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - id
      - title
      - recommendation
      - simulated
      - change
      - change_state
      - remedy
    CaseEvidence:
      title: CaseEvidence
      type: object
      properties:
        text:
          type: string
        output_id:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        simulated:
          type: boolean
          default: false
        counted_at:
          type: string
          default: ''
      required:
      - text
    Cause:
      title: Cause
      type: object
      properties:
        code:
          enum:
          - design
          - doubt
          - doubt-ended
          - fault-cleared
          - fault-opened
          - floor
          - outage
          - outage-ended
          - start
          - unwatched
          - watched
        text:
          type: string
        by:
          type: string
          default: ''
      required:
      - code
      - text
    Cell:
      title: Cell
      description: A device, or the cables between two.
      type: object
      properties:
        name:
          type: string
        state:
          enum:
          - cut-off
          - emptied
          - failed
          - fault
          - intact
          - reduced
          - unknown
        failures:
          type: array
          items:
            type: string
        links:
          type: integer
        links_down:
          type: integer
          default: 0
        links_slow:
          type: integer
          default: 0
        in_cut:
          type: boolean
          default: false
        limiting:
          type: boolean
          default: false
        designed_gbps:
          anyOf:
          - type: number
          - type: 'null'
          default: null
      required:
      - name
      - state
      - failures
      - links
    CellRow:
      title: CellRow
      type: object
      properties:
        label:
          type: string
        cells:
          type: array
          items:
            $ref: '#/components/schemas/Cell'
      required:
      - label
      - cells
    ChainCheck:
      title: ChainCheck
      type: object
      properties:
        intact:
          type: boolean
        events:
          type: integer
        head:
          type: string
        problems:
          type: array
          items:
            type: string
      required:
      - intact
      - events
      - head
      - problems
    ChangeOutcomes:
      title: ChangeOutcomes
      description: How many of the changes closed in the last days had each outcome.
        Drills are among them.
      type: object
      properties:
        days:
          type: integer
        real:
          type: object
          additionalProperties:
            type: integer
        rehearsed:
          type: object
          additionalProperties:
            type: integer
      required:
      - days
      - real
      - rehearsed
    Check:
      title: Check
      description: Programs read its `code`, `wave` and `facts`. The subject, the
        reason and the remedy are for people.
      type: object
      properties:
        code:
          type: string
        status:
          enum:
          - go
          - no-go
          - note
          - overridden
          - unknown
        reason:
          type: string
        remedy:
          type: string
          default: ''
        overridable:
          type: boolean
          default: true
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        facts:
          type: array
          items:
            type: string
          default: []
        is_pending:
          type: boolean
          default: false
        subject:
          type: string
          default: ''
        progress:
          anyOf:
          - $ref: '#/components/schemas/Progress'
          - type: 'null'
          default: null
      required:
      - code
      - status
      - reason
    Comparison:
      title: Comparison
      type: object
      properties:
        verdict:
          enum:
          - unknown
          - unlike
          - within
          - worse
        deviations:
          type: array
          items:
            $ref: '#/components/schemas/Deviation'
        weak:
          type: array
          items:
            $ref: '#/components/schemas/Distribution'
        unlike:
          type: array
          items:
            type: string
        caveats:
          type: array
          items:
            type: string
        moved:
          type: array
          items:
            type: string
          default: []
      required:
      - verdict
      - deviations
      - weak
      - unlike
      - caveats
    Condition:
      title: Condition
      type: object
      properties:
        query:
          type: string
        direction:
          enum:
          - above
          - below
          default: above
        threshold:
          anyOf:
          - type: number
            minimum: -1.0e+18
            maximum: 1.0e+18
          - type: 'null'
          default: null
        times_median:
          anyOf:
          - type: number
            exclusiveMinimum: 0
            maximum: 1000000000.0
          - type: 'null'
          default: null
        median_over_s:
          type: integer
          minimum: 600
          maximum: 7776000
          default: 604800
        floor:
          anyOf:
          - type: number
            minimum: -1.0e+18
            maximum: 1.0e+18
          - type: 'null'
          default: null
        rate_over_s:
          anyOf:
          - type: integer
            minimum: 1
            maximum: 86400
          - type: 'null'
          default: null
      required:
      - query
      additionalProperties: false
    Context:
      title: Context
      description: What must be alike for two results to be compared. Empty where
        the output does not say.
      type: object
      properties:
        node_count:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        rank_placement:
          type: object
          additionalProperties:
            type: integer
          default: {}
        message_sizes:
          type: array
          items:
            type: integer
          default: []
        software_versions:
          type: object
          additionalProperties:
            type: string
          default: {}
        settings:
          type: object
          additionalProperties:
            type: string
          default: {}
      required: []
    Correction:
      title: Correction
      type: object
      properties:
        pattern:
          type: string
        role:
          enum:
          - compute
          - core
          - leaf
          - management
          - spine
          - storage
      required:
      - pattern
      - role
    CounterTable:
      title: CounterTable
      type: object
      properties:
        metrics:
          type: array
          items:
            $ref: '#/components/schemas/Panel'
        ports:
          type: array
          items:
            $ref: '#/components/schemas/PortCounters'
      required:
      - metrics
      - ports
    Coverage:
      title: Coverage
      description: The riskiest kind first.
      type: object
      properties:
        kinds:
          type: array
          items:
            $ref: '#/components/schemas/KindCoverage'
        next_drill:
          anyOf:
          - $ref: '#/components/schemas/KindCoverage'
          - type: 'null'
      required:
      - kinds
      - next_drill
    CoveredPort:
      title: CoveredPort
      type: object
      properties:
        host:
          type: string
          default: ''
        device:
          type: string
          default: ''
        port:
          type: string
          default: ''
        guid:
          type: string
          default: ''
      required: []
    CutShown:
      title: CutShown
      description: The hosts on the smaller side, and the failure names of the links
        that cross.
      type: object
      properties:
        gbps:
          type: number
        hosts:
          type: array
          items:
            type: string
        links:
          type: array
          items:
            type: string
      required:
      - gbps
      - hosts
      - links
    DeadEnd:
      title: DeadEnd
      description: Traffic for a host's port gets no further than this switch or,
        in a loop, comes back to it.
      type: object
      properties:
        problem:
          enum:
          - failed-link
          - hole
          - last-lid
          - loop
          - no-table
        switch:
          type: string
        destination:
          type: string
      required:
      - problem
      - switch
      - destination
    Decide:
      title: Decide
      description: The decision owner says go on, or stop.
      type: object
      properties:
        kind:
          enum:
          - decision
        title:
          type: string
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        expected_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        confirmed_with:
          type: integer
          default: 0
        question:
          type: string
      required:
      - kind
      - title
      - question
    Departure:
      title: Departure
      type: object
      properties:
        kind:
          enum:
          - added
          - overrun
          - skipped
          - target
          - threshold
        text:
          type: string
      required:
      - kind
      - text
    Dependencies:
      title: Dependencies
      type: object
      properties:
        needs:
          type: array
          items:
            type: string
        neighbours:
          type: string
        touched:
          type: array
          items:
            type: string
        owners:
          type: array
          items:
            type: string
      required:
      - needs
      - neighbours
      - touched
      - owners
    Design:
      title: Design
      description: Each GPU has one port, or with `dual_tor` two, on different leaves.
      type: object
      properties:
        kind:
          enum:
          - fat-tree
          - leaf-spine
          - rail-optimised
        nodes:
          type: integer
        radix:
          type: integer
          default: 64
        oversubscription:
          type: number
          default: 1
        core_oversubscription:
          type: number
          default: 1
        gpus_per_node:
          type: integer
          default: 8
        gbps:
          type: number
          default: 400
        dual_tor:
          type: boolean
          default: false
        nodes_per_rack:
          type: integer
          default: 4
        nodes_per_pod:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        routing:
          enum:
          - adaptive
          - ecmp
          - not-stated
          - static
          default: ecmp
      required:
      - kind
      - nodes
    DesignComparison:
      title: DesignComparison
      type: object
      properties:
        designs:
          type: array
          items:
            $ref: '#/components/schemas/DesignSummary'
      required:
      - designs
    DesignSummary:
      title: DesignSummary
      type: object
      properties:
        design:
          $ref: '#/components/schemas/Design'
        leaves:
          type: integer
        spines:
          type: integer
        cores:
          type: integer
        switches:
          type: integer
        cables:
          type: integer
        healthy:
          $ref: '#/components/schemas/Figures'
        one_failure:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Impact'
        limits:
          type: array
          items:
            $ref: '#/components/schemas/Limit'
      required:
      - design
      - leaves
      - spines
      - cores
      - switches
      - cables
      - healthy
      - one_failure
      - limits
    Deviation:
      title: Deviation
      type: object
      properties:
        quantity:
          $ref: '#/components/schemas/Quantity'
        scope:
          enum:
          - fabric
          - host
          - path
          - rail
        name:
          type: string
        standing:
          enum:
          - better
          - unknown
          - within
          - worse
        p50:
          type: number
        expected:
          anyOf:
          - type: number
          - type: 'null'
        allowed_share:
          anyOf:
          - type: number
          - type: 'null'
        message:
          type: string
      required:
      - quantity
      - scope
      - name
      - standing
      - p50
      - expected
      - allowed_share
      - message
    DeviceLevel:
      title: DeviceLevel
      type: object
      properties:
        device:
          $ref: '#/components/schemas/Cell'
        role:
          enum:
          - compute
          - core
          - leaf
          - management
          - spine
          - storage
        pod:
          anyOf:
          - type: string
          - type: 'null'
        guids:
          type: array
          items:
            type: string
        needs:
          type: array
          items:
            $ref: '#/components/schemas/DomainNeeded'
        above:
          type: array
          items:
            $ref: '#/components/schemas/Neighbour'
        beside:
          type: array
          items:
            $ref: '#/components/schemas/Neighbour'
        below:
          type: array
          items:
            $ref: '#/components/schemas/Neighbour'
        ports:
          type: array
          items:
            $ref: '#/components/schemas/PortShown'
      required:
      - device
      - role
      - pod
      - guids
      - needs
      - above
      - beside
      - below
      - ports
    DeviceView:
      title: DeviceView
      type: object
      properties:
        name:
          type: string
        role:
          type: string
        pod:
          anyOf:
          - type: string
          - type: 'null'
        guids:
          type: array
          items:
            type: string
        gpus:
          anyOf:
          - type: integer
          - type: 'null'
        domains:
          type: array
          items:
            type: string
        ports:
          type: integer
        around:
          $ref: '#/components/schemas/Surroundings'
      required:
      - name
      - role
      - pod
      - guids
      - gpus
      - domains
      - ports
      - around
    Difference:
      title: Difference
      type: object
      properties:
        kind:
          enum:
          - added-device
          - added-link
          - firmware
          - miscabled-link
          - missing-device
          - missing-link
          - moved-link
          - renamed-device
          - replaced-device
          - slow-link
          - unrated-link
        name:
          type: string
        design:
          anyOf:
          - type: string
          - type: 'null'
        actual:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - kind
      - name
      - design
      - actual
    Distribution:
      title: Distribution
      type: object
      properties:
        quantity:
          $ref: '#/components/schemas/Quantity'
        scope:
          enum:
          - fabric
          - host
          - path
          - rail
        name:
          type: string
        count:
          type: integer
        p5:
          type: number
        p50:
          type: number
        p95:
          type: number
        p99:
          type: number
        allowed_share:
          type: number
        peers_p50:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        is_weak:
          type: boolean
          default: false
        is_pooled:
          type: boolean
          default: false
      required:
      - quantity
      - scope
      - name
      - count
      - p5
      - p50
      - p95
      - p99
      - allowed_share
    DomainFinding:
      title: DomainFinding
      type: object
      properties:
        kind:
          enum:
          - shared-feed
          - shared-instances
          - shared-switches
          - shared-uplinks
          - single-instance
        severity:
          enum:
          - critical
          - note
          - warning
        text:
          type: string
        domains:
          type: array
          items:
            type: string
        exposed:
          type: array
          items:
            type: string
        impact:
          $ref: '#/components/schemas/Impact'
      required:
      - kind
      - severity
      - text
      - domains
      - exposed
      - impact
    DomainNeeded:
      title: DomainNeeded
      type: object
      properties:
        name:
          type: string
        down:
          type: boolean
      required:
      - name
      - down
    Doubt:
      title: Doubt
      description: Why a part of the state is not known to be true, and what ends
        that.
      type: object
      properties:
        code:
          enum:
          - archived
          - capture
          - no-job-list
          - old-job-list
          - scheduler
          - source
          - stale
          - unmatched-fault
          - unmatched-host
        reason:
          type: string
        remedy:
          type: string
        facts:
          type: array
          items:
            type: string
          default: []
      required:
      - code
      - reason
      - remedy
    Drift:
      title: Drift
      type: object
      properties:
        differences:
          type: array
          items:
            $ref: '#/components/schemas/Difference'
        failed:
          type: array
          items:
            type: string
        slow_gbps:
          type: object
          additionalProperties:
            anyOf:
            - type: number
            - type: 'null'
      required:
      - differences
      - failed
      - slow_gbps
    DrillStanding:
      title: DrillStanding
      description: Kinds of failure, by what the last real drill of each showed.
      type: object
      properties:
        proven:
          type: array
          items:
            type: string
        stale:
          type: array
          items:
            type: string
        failed:
          type: array
          items:
            type: string
        never:
          type: array
          items:
            type: string
      required:
      - proven
      - stale
      - failed
      - never
    DryRun:
      title: DryRun
      type: object
      properties:
        steps:
          type: array
          items:
            $ref: '#/components/schemas/DryStep'
      required:
      - steps
    DryStep:
      title: DryStep
      type: object
      properties:
        step:
          anyOf:
          - $ref: '#/components/schemas/TakeBaseline'
          - $ref: '#/components/schemas/Act'
          - $ref: '#/components/schemas/Verify'
          - $ref: '#/components/schemas/Undo'
          - $ref: '#/components/schemas/Watch'
          - $ref: '#/components/schemas/Settle'
          - $ref: '#/components/schemas/Task'
          - $ref: '#/components/schemas/Decide'
          - $ref: '#/components/schemas/Handoff'
          discriminator:
            propertyName: kind
            mapping:
              baseline: '#/components/schemas/TakeBaseline'
              action: '#/components/schemas/Act'
              check: '#/components/schemas/Verify'
              undo: '#/components/schemas/Undo'
              watch: '#/components/schemas/Watch'
              wait-stable: '#/components/schemas/Settle'
              task: '#/components/schemas/Task'
              decision: '#/components/schemas/Decide'
              handoff: '#/components/schemas/Handoff'
        commands:
          type: array
          items:
            type: string
      required:
      - step
      - commands
    Explanation:
      title: Explanation
      description: A field is None where it does not apply, or a rate that it needs
        is missing.
      type: object
      properties:
        cut:
          anyOf:
          - $ref: '#/components/schemas/CutShown'
          - type: 'null'
        proof:
          anyOf:
          - type: string
          - type: 'null'
        ecmp_limiting_link:
          anyOf:
          - type: string
          - type: 'null'
        ideal_limit:
          anyOf:
          - $ref: '#/components/schemas/IdealLimit'
          - type: 'null'
        worst_leaf:
          anyOf:
          - $ref: '#/components/schemas/ShareLeft'
          - type: 'null'
        worst_rail:
          anyOf:
          - $ref: '#/components/schemas/ShareLeft'
          - type: 'null'
        oversubscription:
          anyOf:
          - type: number
          - type: 'null'
        disjoint_paths:
          anyOf:
          - type: integer
          - type: 'null'
        unroutable_pair:
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
          default: null
        static_limiting_link:
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - cut
      - proof
      - ecmp_limiting_link
      - ideal_limit
      - worst_leaf
      - worst_rail
      - oversubscription
      - disjoint_paths
    FabricAtRisk:
      title: FabricAtRisk
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        risks:
          type: array
          items:
            $ref: '#/components/schemas/Risk'
      required:
      - id
      - name
      - risks
    FabricLevel:
      title: FabricLevel
      type: object
      properties:
        shared:
          type: array
          items:
            $ref: '#/components/schemas/SharedTier'
        pods:
          type: array
          items:
            $ref: '#/components/schemas/PodCard'
      required:
      - shared
      - pods
    FabricMap:
      title: FabricMap
      description: One of `fabric`, `pod` and `device` is given.
      type: object
      properties:
        failed:
          type: array
          items:
            type: string
        present_faults:
          $ref: '#/components/schemas/Scenario'
        outages:
          type: array
          items:
            $ref: '#/components/schemas/RunOutage'
        doubts:
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
        floor:
          type: number
        impact:
          $ref: '#/components/schemas/Impact'
        limiting_links:
          type: array
          items:
            type: string
        warnings:
          type: array
          items:
            type: string
        notes:
          type: array
          items:
            type: string
        fabric:
          anyOf:
          - $ref: '#/components/schemas/FabricLevel'
          - type: 'null'
        pod:
          anyOf:
          - $ref: '#/components/schemas/PodLevel'
          - type: 'null'
        device:
          anyOf:
          - $ref: '#/components/schemas/DeviceLevel'
          - type: 'null'
      required:
      - failed
      - present_faults
      - outages
      - doubts
      - floor
      - impact
      - limiting_links
      - warnings
      - notes
      - fabric
      - pod
      - device
    FabricNow:
      title: FabricNow
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        hosts:
          type: integer
        floor:
          type: number
        share:
          anyOf:
          - type: number
          - type: 'null'
        hosts_lost:
          anyOf:
          - type: integer
          - type: 'null'
        is_worked_out:
          type: boolean
        doubts:
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
        out:
          type: array
          items:
            $ref: '#/components/schemas/PartOut'
        out_count:
          type: integer
        sources:
          type: array
          items:
            $ref: '#/components/schemas/SourceAge'
      required:
      - id
      - name
      - hosts
      - floor
      - share
      - hosts_lost
      - is_worked_out
      - doubts
      - out
      - out_count
      - sources
    FabricStanding:
      title: FabricStanding
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        hosts:
          type: integer
        doubt:
          type: string
        verified_at:
          type: string
        analysis:
          type: string
        worst:
          anyOf:
          - $ref: '#/components/schemas/WorstFailure'
          - type: 'null'
        drills:
          $ref: '#/components/schemas/DrillStanding'
        faults:
          type: integer
        cases:
          anyOf:
          - type: integer
          - type: 'null'
      required:
      - id
      - name
      - hosts
      - doubt
      - verified_at
      - analysis
      - worst
      - drills
      - faults
      - cases
    FaultSeen:
      title: FaultSeen
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        gbps:
          anyOf:
          - type: number
          - type: 'null'
        rate_unknown:
          type: boolean
        origin:
          type: string
        seen_by:
          type: string
        opened_at:
          type: string
      required:
      - id
      - name
      - gbps
      - rate_unknown
      - origin
      - seen_by
      - opened_at
    Feed:
      title: Feed
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/FeedEntry'
        cursor:
          type: integer
        more:
          type: boolean
      required:
      - results
      - cursor
      - more
    FeedEntry:
      title: FeedEntry
      type: object
      properties:
        position:
          type: integer
        id:
          type: integer
        at:
          type: string
        actor:
          type: string
        action:
          type: string
        subject_type:
          type: string
        subject_id:
          type: integer
        summary:
          type: string
        data:
          type: object
        previous:
          type: string
        hash:
          type: string
          default: ''
        redacted:
          type: boolean
          default: false
      required:
      - position
      - id
      - at
      - actor
      - action
      - subject_type
      - subject_id
      - summary
      - data
      - previous
    Figures:
      title: Figures
      description: A rate is None where a link that it depends on has none.
      type: object
      properties:
        hosts_surviving:
          type: integer
        hosts_lost:
          type: integer
        hosts_degraded:
          type: integer
        routable:
          type: boolean
        bisection_gbps:
          anyOf:
          - $ref: '#/components/schemas/Bracket'
          - type: 'null'
        alltoall_ecmp_gbps:
          anyOf:
          - type: number
          - type: 'null'
        alltoall_ideal_gbps:
          anyOf:
          - $ref: '#/components/schemas/Bracket'
          - type: 'null'
        limiting_link:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        bisection_loss_gbps:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        storage_hosts:
          type: integer
          default: 0
        storage_lost:
          type: integer
          default: 0
        storage_gbps:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        alltoall_static_gbps:
          anyOf:
          - $ref: '#/components/schemas/Bracket'
          - type: 'null'
          default: null
        alltoall_kept_routes_gbps:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        storage_static_gbps:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        storage_tables_gbps:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        static_method:
          anyOf:
          - enum:
            - bound
            - tables
          - type: 'null'
          default: null
      required:
      - hosts_surviving
      - hosts_lost
      - hosts_degraded
      - routable
      - bisection_gbps
      - alltoall_ecmp_gbps
      - alltoall_ideal_gbps
    Finding:
      title: Finding
      type: object
      properties:
        code:
          type: string
        severity:
          enum:
          - error
          - gap
          - info
          - warning
        message:
          type: string
        host:
          type: string
          default: ''
        device:
          type: string
          default: ''
        port:
          type: string
          default: ''
        guid:
          type: string
          default: ''
      required:
      - code
      - severity
      - message
    Firing:
      title: Firing
      type: object
      properties:
        series:
          type: string
        fired_at:
          type: string
        last_at:
          type: string
      required:
      - series
      - fired_at
      - last_at
    FirstStep:
      title: FirstStep
      type: object
      properties:
        name:
          type: string
        title:
          type: string
        why:
          type: string
        is_done:
          type: boolean
        url:
          anyOf:
          - type: string
          - type: 'null'
        role:
          type: string
      required:
      - name
      - title
      - why
      - is_done
      - url
      - role
    Gap:
      title: Gap
      type: object
      properties:
        cause:
          enum:
          - exporter-down
          - label-missing
          - no-counters
          - not-scraped
        hosts:
          type: array
          items:
            type: string
        explanation:
          type: string
      required:
      - cause
      - hosts
      - explanation
    Guards:
      title: Guards
      type: object
      properties:
        abort_below:
          type: number
        abort_after_s:
          type: number
        stale_after_s:
          type: number
        settle_timeout_s:
          type: number
        thresholds:
          $ref: '#/components/schemas/Thresholds'
        least_baseline:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        idle_below:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        step_time_limit:
          type: number
          default: 2
        errors_limit:
          type: number
          default: 10
        expected_alarms:
          type: array
          items:
            type: string
          default: []
        rules:
          type: array
          items:
            $ref: '#/components/schemas/RuleGuard'
          default: []
      required:
      - abort_below
      - abort_after_s
      - stale_after_s
      - settle_timeout_s
      - thresholds
    Handoff:
      title: Handoff
      description: A member of the team must acknowledge.
      type: object
      properties:
        kind:
          enum:
          - handoff
        title:
          type: string
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        expected_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        confirmed_with:
          type: integer
          default: 0
        team:
          type: string
        message:
          type: string
      required:
      - kind
      - title
      - team
      - message
    HandoffDelay:
      title: HandoffDelay
      type: object
      properties:
        team:
          type: string
        acknowledged_by:
          anyOf:
          - type: string
          - type: 'null'
        delay_s:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - team
      - acknowledged_by
      - delay_s
    Handover:
      title: Handover
      type: object
      properties:
        answer:
          enum:
          - go
          - no-go
          - unknown
        state:
          enum:
          - aborting
          - back
          - busy
          - finished
          - held
          - out
          - stopped
          - taken
        reason:
          type: string
        waves:
          type: integer
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        targets:
          type: array
          items:
            type: string
          default: []
        devices:
          type: array
          items:
            type: string
          default: []
        arguments:
          type: object
          additionalProperties:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
          default: {}
      required:
      - answer
      - state
      - reason
      - waves
    Headroom:
      title: Headroom
      type: object
      properties:
        answer:
          anyOf:
          - enum:
            - go
            - no-go
            - unknown
          - type: 'null'
        tiers:
          type: array
          items:
            $ref: '#/components/schemas/Room'
        tightest:
          type: array
          items:
            $ref: '#/components/schemas/Room'
        unmeasured:
          type: array
          items:
            type: array
            minItems: 2
            maxItems: 2
            prefixItems:
            - enum:
              - host
              - leaf
              - spine
            - enum:
              - down
              - up
            items: false
        read_at:
          anyOf:
          - type: string
          - type: 'null'
        peaks_since:
          anyOf:
          - type: string
          - type: 'null'
        problem:
          type: string
      required:
      - answer
      - tiers
      - tightest
      - unmeasured
      - read_at
      - peaks_since
      - problem
    Held:
      title: Held
      description: Something that goes on once the restore is confirmed.
      type: object
      properties:
        name:
          type: string
        advice:
          type: string
        url:
          type: string
      required:
      - name
      - advice
      - url
    Hold:
      title: Hold
      type: object
      properties:
        held:
          type: boolean
        backup_taken_at:
          anyOf:
          - type: string
          - type: 'null'
        waiting:
          type: array
          items:
            $ref: '#/components/schemas/Held'
      required:
      - held
      - backup_taken_at
      - waiting
    HostGroup:
      title: HostGroup
      type: object
      properties:
        hosts:
          type: array
          items:
            type: string
        keeps:
          type: boolean
        bandwidth_share:
          anyOf:
          - type: number
          - type: 'null'
        worst_failure:
          anyOf:
          - type: string
          - type: 'null'
        proven:
          type: boolean
      required:
      - hosts
      - keeps
      - bandwidth_share
      - worst_failure
      - proven
    HostPair:
      title: HostPair
      type: array
      prefixItems:
      - type: string
      - type: string
      - type: string
        default: ''
      minItems: 2
      maxItems: 3
    IdealLimit:
      title: IdealLimit
      description: 'What caps the ideal rate: the links that leave a group of devices
        or, with no devices, one link.'
      type: object
      properties:
        devices:
          type: array
          items:
            type: string
        links:
          type: array
          items:
            type: string
        summary:
          type: string
      required:
      - devices
      - links
      - summary
    Impact:
      title: Impact
      description: Figures, judged against those of the healthy fabric.
      type: object
      properties:
        figures:
          $ref: '#/components/schemas/Figures'
        bisection_share:
          anyOf:
          - type: number
          - type: 'null'
        alltoall_share:
          anyOf:
          - type: number
          - type: 'null'
        verdict:
          enum:
          - degraded
          - drain-jobs
          - healthy
          - outage
          - unknown
        storage_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        static_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        adaptive_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        storage_static_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
      required:
      - figures
      - bisection_share
      - alltoall_share
      - verdict
    InsightReport:
      title: InsightReport
      description: Of the fabric as designed. A part is null until it has been worked
        out, which is after the sweep.
      type: object
      properties:
        state:
          enum:
          - done
          - failed
          - running
        error:
          type: string
        findings:
          anyOf:
          - type: array
            items:
              $ref: '#/components/schemas/DomainFinding'
          - type: 'null'
          default: null
        service_risks:
          anyOf:
          - type: array
            items:
              $ref: '#/components/schemas/ServiceRisk'
          - type: 'null'
          default: null
        limits:
          anyOf:
          - type: array
            items:
              $ref: '#/components/schemas/Limit'
          - type: 'null'
          default: null
        pairs:
          anyOf:
          - $ref: '#/components/schemas/PairSearch'
          - type: 'null'
          default: null
      required:
      - state
      - error
    InventoryGap:
      title: InventoryGap
      description: Devices that may go down with a domain, because nothing says what
        they have in its place.
      type: object
      properties:
        missing:
          type: string
        devices:
          type: string
        reason:
          type: string
        remedy:
          type: string
      required:
      - missing
      - devices
      - reason
      - remedy
    JobBrief:
      title: JobBrief
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        owner:
          type: string
        hosts:
          type: integer
      required:
      - id
      - name
      - owner
      - hosts
    JobImpact:
      title: JobImpact
      description: Shares and losses compare with the job under the present faults.
        A figure is None where it is not known.
      type: object
      properties:
        job:
          type: string
        owner:
          type: string
        status:
          enum:
          - killed
          - slowed
          - unaffected
          - unknown
        reason:
          type: string
        gpus:
          anyOf:
          - type: integer
          - type: 'null'
        hosts_at_fault:
          type: array
          items:
            type: string
          default: []
        bandwidth_before_gbps:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        bandwidth_gbps:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        bandwidth_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        storage_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        step_time_factor:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        step_time_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        gpu_hours_lost_per_hour:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        nccl_timeout_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        outage_exceeds_timeout:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
      required:
      - job
      - owner
      - status
      - reason
      - gpus
    JobSeen:
      title: JobSeen
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        hosts:
          type: array
          items:
            type: string
        unmatched:
          type: array
          items:
            type: string
      required:
      - id
      - name
      - hosts
      - unmatched
    JobSource:
      title: JobSource
      description: A scheduler that keeps the job list.
      type: object
      properties:
        name:
          type: string
        read_at:
          anyOf:
          - type: string
          - type: 'null'
        error:
          type: string
      required:
      - name
      - read_at
      - error
    JobState:
      title: JobState
      type: object
      properties:
        name:
          type: string
        health:
          enum:
          - failing
          - healthy
          - unknown
        level:
          anyOf:
          - type: number
          - type: 'null'
        host_count:
          type: integer
      required:
      - name
      - health
      - level
      - host_count
    KindCoverage:
      title: KindCoverage
      type: object
      properties:
        kind:
          type: string
        domains:
          type: integer
        status:
          enum:
          - failed
          - never
          - proven
          - stale
        worst:
          type: string
        worst_verdict:
          type: string
        runbook:
          anyOf:
          - type: string
          - type: 'null'
        rehearsals:
          type: integer
        records:
          type: array
          items:
            $ref: '#/components/schemas/MeasuredRecord'
      required:
      - kind
      - domains
      - status
      - worst
      - worst_verdict
      - runbook
      - rehearsals
      - records
    Limit:
      title: Limit
      type: object
      properties:
        role:
          type: string
        most_out:
          type: integer
        proven:
          type: boolean
        proven_up_to:
          type: integer
        breaking:
          type: array
          items:
            type: string
        text:
          type: string
      required:
      - role
      - most_out
      - proven
      - proven_up_to
      - breaking
      - text
    LinkEnd:
      title: LinkEnd
      type: object
      properties:
        device:
          type: string
        role:
          type: string
        port:
          type: string
        guid:
          anyOf:
          - type: string
          - type: 'null'
        domains:
          type: array
          items:
            type: string
      required:
      - device
      - role
      - port
      - guid
      - domains
    LinkView:
      title: LinkView
      type: object
      properties:
        name:
          type: string
        label:
          type: string
        gbps:
          anyOf:
          - type: number
          - type: 'null'
        ends:
          type: array
          items:
            $ref: '#/components/schemas/LinkEnd'
        domains:
          type: array
          items:
            type: string
        parallel:
          type: array
          items:
            type: string
        hosts:
          type: string
        around:
          $ref: '#/components/schemas/Surroundings'
      required:
      - name
      - label
      - gbps
      - ends
      - domains
      - parallel
      - hosts
      - around
    LintFinding:
      title: LintFinding
      type: object
      properties:
        rule:
          enum:
          - manager-on-compute
          - managers-equal-priority
          - managers-share-domain
          - narrow-link
          - single-homed-switch
          - single-manager
          - slow-link
          - storage-shares-uplinks
          - uneven-uplinks
          - wrong-rail
        name:
          type: string
        message:
          type: string
      required:
      - rule
      - name
      - message
    LintReport:
      title: LintReport
      type: object
      properties:
        findings:
          type: array
          items:
            $ref: '#/components/schemas/LintFinding'
      required:
      - findings
    Marks:
      title: Marks
      description: When the fault and the repair happened, in seconds since the Unix
        epoch.
      type: object
      properties:
        fault_at:
          type: number
        repair_at:
          type: number
        fault_asked_at:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        repair_asked_at:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        sample_span_s:
          type: number
          default: 0
      required:
      - fault_at
      - repair_at
    Matcher:
      title: Matcher
      type: object
      properties:
        name:
          type: string
        value:
          type: string
        isRegex:
          type: boolean
          default: true
        isEqual:
          type: boolean
          default: true
      required:
      - name
      - value
    Matrix:
      title: Matrix
      type: object
      properties:
        columns:
          type: array
          items:
            $ref: '#/components/schemas/Cell'
        rows:
          type: array
          items:
            $ref: '#/components/schemas/MatrixRow'
        usual_gbps:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - columns
      - rows
      - usual_gbps
    MatrixRow:
      title: MatrixRow
      type: object
      properties:
        leaf:
          $ref: '#/components/schemas/Cell'
        cables:
          type: array
          items:
            anyOf:
            - $ref: '#/components/schemas/Cell'
            - type: 'null'
        uplink_share:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - leaf
      - cables
      - uplink_share
    MayI:
      title: MayI
      type: object
      properties:
        answer:
          enum:
          - go
          - no-go
          - unknown
        fabric:
          type: string
        targets:
          type: array
          items:
            type: string
        hosts_to_empty:
          type: array
          items:
            type: string
        until:
          type: string
        checks:
          type: array
          items:
            $ref: '#/components/schemas/Check'
      required:
      - answer
      - fabric
      - targets
      - hosts_to_empty
      - until
      - checks
    MeasuredRecord:
      title: MeasuredRecord
      description: What a real drill of this kind of failure predicted and measured.
      type: object
      properties:
        drill:
          type: integer
        title:
          type: string
        at:
          type: string
        verdict:
          type: string
        predicted_level:
          anyOf:
          - type: number
          - type: 'null'
        measured_level:
          anyOf:
          - type: number
          - type: 'null'
        stable_after_s:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - drill
      - title
      - at
      - verdict
      - predicted_level
      - measured_level
      - stable_after_s
    Measurement:
      title: Measurement
      type: object
      properties:
        metric:
          type: string
        unit:
          type: string
        value:
          type: number
        operation:
          type: string
          default: ''
        size_bytes:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        host:
          type: string
          default: ''
        device:
          type: string
          default: ''
        port:
          type: string
          default: ''
        peer:
          type: string
          default: ''
        guid:
          type: string
          default: ''
        time:
          anyOf:
          - type: number
          - type: 'null'
          default: null
      required:
      - metric
      - unit
      - value
    Milestone:
      title: Milestone
      type: object
      properties:
        name:
          type: string
        at:
          anyOf:
          - type: string
          - type: 'null'
        after_onset_s:
          anyOf:
          - type: number
          - type: 'null'
        note:
          type: string
          default: ''
      required:
      - name
      - at
      - after_onset_s
    MonitoringCoverage:
      title: MonitoringCoverage
      type: object
      properties:
        hosts:
          type: integer
        monitored:
          type: integer
        gaps:
          type: array
          items:
            $ref: '#/components/schemas/Gap'
        strangers:
          type: array
          items:
            type: string
      required:
      - hosts
      - monitored
      - gaps
      - strangers
    Names:
      title: Names
      type: object
      properties:
        devices:
          type: array
          items:
            $ref: '#/components/schemas/OtherNames'
      required:
      - devices
    NeededConsent:
      title: NeededConsent
      type: object
      properties:
        subject:
          type: string
        owner:
          type: string
          default: ''
      required:
      - subject
    Neighbour:
      title: Neighbour
      type: object
      properties:
        device:
          $ref: '#/components/schemas/Cell'
        cables:
          $ref: '#/components/schemas/Cell'
      required:
      - device
      - cables
    NotifiedAlert:
      title: NotifiedAlert
      type: object
      properties:
        status:
          enum:
          - firing
          - resolved
        startsAt:
          type: string
          format: date-time
        labels:
          type: object
          additionalProperties:
            type: string
        annotations:
          anyOf:
          - type: object
            additionalProperties:
              type: string
          - type: 'null'
          default: null
        endsAt:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          default: null
      required:
      - status
      - startsAt
      - labels
    OpticAnswer:
      title: OpticAnswer
      type: object
      properties:
        link:
          type: string
        label:
          type: string
        targets:
          type: array
          items:
            type: string
        twins:
          type: array
          items:
            $ref: '#/components/schemas/Twin'
        until:
          type: string
        gate:
          $ref: '#/components/schemas/Readiness'
        template:
          anyOf:
          - type: integer
          - type: 'null'
        templates_unfit:
          type: array
          items:
            type: string
      required:
      - link
      - label
      - targets
      - twins
      - until
      - gate
      - template
      - templates_unfit
    OtherNames:
      title: OtherNames
      type: object
      properties:
        device:
          type: string
        aliases:
          type: array
          items:
            type: string
        former_names:
          type: array
          items:
            type: string
        port_aliases:
          type: object
          additionalProperties:
            type: string
      required:
      - device
      - aliases
      - former_names
      - port_aliases
    OutputCoverage:
      title: OutputCoverage
      description: What the output saw. Its health says nothing of anything else.
      type: object
      properties:
        hosts:
          type: array
          items:
            type: string
          default: []
        ports:
          type: array
          items:
            $ref: '#/components/schemas/CoveredPort'
          default: []
        unnamed_ports:
          type: integer
          default: 0
        counters:
          type: array
          items:
            type: string
          default: []
        first_time:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        last_time:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        is_zone_assumed:
          type: boolean
          default: false
      required: []
    OverlayPreview:
      title: OverlayPreview
      type: object
      properties:
        format:
          type: string
        power:
          type: array
          items:
            $ref: '#/components/schemas/PowerGroup'
        devices_without_power:
          type: string
        unmatched:
          type: array
          items:
            $ref: '#/components/schemas/Unmatched'
        warnings:
          type: array
          items:
            type: string
        inferences:
          type: array
          items:
            type: string
        skipped_lines:
          type: array
          items:
            $ref: '#/components/schemas/SkippedLine'
      required:
      - format
      - power
      - devices_without_power
      - unmatched
      - warnings
      - inferences
      - skipped_lines
    OwningTeam:
      title: OwningTeam
      type: object
      properties:
        name:
          type: string
        function:
          type: string
        contact:
          type: string
        escalation:
          type: string
      required:
      - name
      - function
      - contact
      - escalation
    Pair:
      title: Pair
      type: object
      properties:
        failures:
          type: array
          minItems: 2
          maxItems: 2
          items:
            type: string
        impact:
          $ref: '#/components/schemas/Impact'
        alone:
          type: array
          minItems: 2
          maxItems: 2
          items:
            $ref: '#/components/schemas/Impact'
        alike:
          type: integer
      required:
      - failures
      - impact
      - alone
      - alike
    PairSearch:
      title: PairSearch
      type: object
      properties:
        worst:
          type: array
          items:
            $ref: '#/components/schemas/Pair'
        hidden:
          type: array
          items:
            $ref: '#/components/schemas/Pair'
        pairs_tried:
          type: integer
        pairs_possible:
          type: integer
        exhaustive:
          type: boolean
      required:
      - worst
      - hidden
      - pairs_tried
      - pairs_possible
      - exhaustive
    Panel:
      title: Panel
      type: object
      properties:
        metric:
          type: string
        title:
          type: string
        unit:
          type: string
        provenance:
          enum:
          - measured
          - none
          - simulated
        at:
          type: string
        query:
          type: string
        problem:
          type: string
          default: ''
        remedy:
          type: string
          default: ''
        value:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        rows:
          type: array
          items:
            $ref: '#/components/schemas/PanelRow'
          default: []
        x_axis:
          enum:
          - rank
          - time
          default: time
        lines:
          type: array
          items:
            $ref: '#/components/schemas/PanelLine'
          default: []
        notes:
          type: array
          items:
            type: string
          default: []
      required:
      - metric
      - title
      - unit
      - provenance
      - at
      - query
    PanelLine:
      title: PanelLine
      type: object
      properties:
        name:
          type: string
        x:
          type: array
          items:
            type: number
        y:
          type: array
          items:
            anyOf:
            - type: number
            - type: 'null'
      required:
      - name
      - x
      - y
    PanelRow:
      title: PanelRow
      type: object
      properties:
        label:
          type: string
        value:
          type: number
        is_over_limit:
          type: boolean
          default: false
        device:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        port:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        link:
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - label
      - value
    PartOut:
      title: PartOut
      type: object
      properties:
        name:
          type: string
        state:
          type: string
        why:
          type: string
        since:
          type: string
        run:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
      required:
      - name
      - state
      - why
      - since
    Phase:
      title: Phase
      type: object
      properties:
        outcome:
          enum:
          - inconclusive
          - never
          - stable
        seconds:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        level:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        lowest:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        lowest_level:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        reason:
          type: string
          default: ''
      required:
      - outcome
    Placement:
      title: Placement
      type: object
      properties:
        rules:
          type: array
          items:
            $ref: '#/components/schemas/PlacementRule'
        doubts:
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
      required:
      - rules
      - doubts
    PlacementRule:
      title: PlacementRule
      type: object
      properties:
        level:
          enum:
          - fabric
          - leaf-group
          - pod
        text:
          type: string
        groups:
          type: array
          items:
            $ref: '#/components/schemas/HostGroup'
      required:
      - level
      - text
      - groups
    PlannedWave:
      title: PlannedWave
      type: object
      properties:
        targets:
          type: array
          items:
            type: string
        hosts:
          type: array
          items:
            type: string
          default: []
        inspected:
          type: array
          items:
            type: string
          default: []
        twins:
          type: array
          items:
            type: string
          default: []
      required:
      - targets
    PlannedWork:
      title: PlannedWork
      description: An approved or running change, in one of its windows.
      type: object
      properties:
        change:
          type: integer
        label:
          type: string
        run:
          anyOf:
          - type: integer
          - type: 'null'
        starts_at:
          type: string
        ends_at:
          type: string
        simulated:
          type: boolean
        waves:
          type: array
          items:
            $ref: '#/components/schemas/Scenario'
      required:
      - change
      - label
      - run
      - starts_at
      - ends_at
      - simulated
      - waves
    PodCapacity:
      title: PodCapacity
      type: object
      properties:
        name:
          type: string
        hosts:
          type: integer
        hosts_lost:
          type: integer
          default: 0
        hosts_degraded:
          type: integer
          default: 0
        switches_down:
          type: integer
          default: 0
        links_down:
          type: integer
          default: 0
        links_slow:
          type: integer
          default: 0
      required:
      - name
      - hosts
    PodCard:
      title: PodCard
      type: object
      properties:
        name:
          type: string
        tiers:
          type: array
          items:
            $ref: '#/components/schemas/CellRow'
        uplink_share:
          anyOf:
          - type: number
          - type: 'null'
        hosts:
          type: integer
        hosts_lost:
          type: integer
        hosts_degraded:
          type: integer
        hosts_beyond_cut:
          type: integer
      required:
      - name
      - tiers
      - uplink_share
      - hosts
      - hosts_lost
      - hosts_degraded
      - hosts_beyond_cut
    PodLevel:
      title: PodLevel
      type: object
      properties:
        card:
          $ref: '#/components/schemas/PodCard'
        matrices:
          type: array
          items:
            $ref: '#/components/schemas/Matrix'
        leaves_left_out:
          type: integer
        hosts:
          type: array
          items:
            $ref: '#/components/schemas/Cell'
        hosts_left_out:
          type: integer
        is_only_pod:
          type: boolean
      required:
      - card
      - matrices
      - leaves_left_out
      - hosts
      - hosts_left_out
      - is_only_pod
    PortCounters:
      title: PortCounters
      type: object
      properties:
        device:
          type: string
        port:
          type: string
        link:
          anyOf:
          - type: string
          - type: 'null'
        peer:
          anyOf:
          - type: string
          - type: 'null'
        peer_port:
          anyOf:
          - type: string
          - type: 'null'
        values:
          type: object
          additionalProperties:
            type: number
        over_limit:
          type: array
          items:
            type: string
      required:
      - device
      - port
      - link
      - peer
      - peer_port
      - values
      - over_limit
    PortShown:
      title: PortShown
      type: object
      properties:
        port:
          type: string
        cable:
          $ref: '#/components/schemas/Cell'
        gbps:
          anyOf:
          - type: number
          - type: 'null'
        neighbour:
          type: string
        neighbour_port:
          type: string
        needs:
          type: array
          items:
            $ref: '#/components/schemas/DomainNeeded'
      required:
      - port
      - cable
      - gbps
      - neighbour
      - neighbour_port
      - needs
    PowerGroup:
      title: PowerGroup
      description: Devices that are powered alike.
      type: object
      properties:
        devices:
          type: string
        count:
          type: integer
        chains:
          type: array
          items:
            type: array
            items:
              type: array
              items:
                type: string
        single_points:
          type: array
          items:
            type: string
      required:
      - devices
      - count
      - chains
      - single_points
    Prediction:
      title: Prediction
      type: object
      properties:
        before:
          $ref: '#/components/schemas/Impact'
        waves:
          type: array
          items:
            $ref: '#/components/schemas/WavePrediction'
        dependencies:
          $ref: '#/components/schemas/Dependencies'
        risk:
          enum:
          - high
          - low
          - medium
        risk_reason:
          type: string
        least_waves:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        planner_refusal:
          type: string
          default: ''
      required:
      - before
      - waves
      - dependencies
      - risk
      - risk_reason
    Preview:
      title: Preview
      type: object
      properties:
        summary:
          $ref: '#/components/schemas/Summary'
        roles:
          type: array
          items:
            $ref: '#/components/schemas/RoleGroup'
        differences:
          anyOf:
          - type: object
            propertyNames:
              enum:
              - added-device
              - added-link
              - firmware
              - miscabled-link
              - missing-device
              - missing-link
              - moved-link
              - renamed-device
              - replaced-device
              - slow-link
              - unrated-link
            additionalProperties:
              type: integer
          - type: 'null'
        other_fabric:
          anyOf:
          - type: string
          - type: 'null'
        needs_routing:
          type: boolean
      required:
      - summary
      - roles
      - differences
      - other_fabric
      - needs_routing
    Progress:
      title: Progress
      description: '`done` and `total` count within the stage, which is for people
        to read.'
      type: object
      properties:
        stage:
          type: string
        done:
          type: integer
        total:
          type: integer
      required:
      - stage
      - done
      - total
    Proof:
      title: Proof
      description: One piece of evidence from after the repair. `ok` is None where
        it could not be read.
      type: object
      properties:
        aspects:
          type: array
          items:
            type: string
        ok:
          anyOf:
          - type: boolean
          - type: 'null'
        provenance:
          type: string
        text:
          type: string
      required:
      - aspects
      - ok
      - provenance
      - text
    Proposal:
      title: Proposal
      description: Each name is a field of the plan.
      type: object
      properties:
        abort_below:
          type: number
        abort_after_s:
          type: number
        band_share:
          type: number
      required:
      - abort_below
      - abort_after_s
      - band_share
    Quantity:
      title: Quantity
      type: object
      properties:
        metric:
          type: string
        unit:
          type: string
          default: ''
        operation:
          type: string
          default: ''
        size_bytes:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        lower_is_better:
          type: boolean
          default: false
      required:
      - metric
    RackPair:
      title: RackPair
      type: object
      properties:
        rack:
          type: string
        other_rack:
          type: string
        verdict:
          type: string
        lowest_gbps:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - rack
      - other_rack
      - verdict
      - lowest_gbps
    RankedHost:
      title: RankedHost
      type: object
      properties:
        host:
          type: string
        state:
          enum:
          - port-down
          - quiet
          - spike
          - stuck
          - sustained
          - unknown
        symptoms:
          type: array
          items:
            $ref: '#/components/schemas/Symptom'
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/JobState'
      required:
      - host
      - state
      - symptoms
      - jobs
    RateCount:
      title: RateCount
      type: object
      properties:
        gbps:
          anyOf:
          - type: number
          - type: 'null'
        links:
          type: integer
      required:
      - gbps
      - links
    RawSamples:
      title: RawSamples
      description: Each sample is a time, in seconds since the Unix epoch, and a value.
      type: object
      properties:
        provenance:
          anyOf:
          - type: string
          - type: 'null'
        samples:
          type: array
          items:
            type: array
            minItems: 2
            maxItems: 2
            items:
              type: number
      required:
      - provenance
      - samples
    Readiness:
      title: Readiness
      type: object
      properties:
        answer:
          enum:
          - go
          - no-go
          - unknown
        stage:
          enum:
          - approve
          - cordon
          - start
          - submit
          - wave
        checks:
          type: array
          items:
            $ref: '#/components/schemas/Check'
      required:
      - answer
      - stage
      - checks
    Recovery:
      title: Recovery
      type: object
      properties:
        baseline:
          anyOf:
          - type: number
          - type: 'null'
        band:
          anyOf:
          - type: number
          - type: 'null'
        resolution_s:
          anyOf:
          - type: number
          - type: 'null'
        degraded:
          $ref: '#/components/schemas/Phase'
        restored:
          $ref: '#/components/schemas/Phase'
        fault_within_band:
          type: boolean
          default: false
      required:
      - baseline
      - band
      - resolution_s
      - degraded
      - restored
    Risk:
      title: Risk
      type: object
      properties:
        code:
          enum:
          - reserve-used-up
          - single-point
          - under-floor
        text:
          type: string
        kind:
          type: string
          default: ''
        parts:
          type: array
          items:
            type: string
          default: []
      required:
      - code
      - text
    RoleGroup:
      title: RoleGroup
      type: object
      properties:
        count:
          type: integer
        names:
          type: string
        role:
          type: string
      required:
      - count
      - names
      - role
    Room:
      title: Room
      description: One place, in one direction. A rate of None is unknown.
      type: object
      properties:
        tier:
          enum:
          - host
          - leaf
          - spine
        direction:
          enum:
          - down
          - up
        where:
          type: string
        answer:
          anyOf:
          - enum:
            - go
            - no-go
            - unknown
          - type: 'null'
        left_gbps:
          anyOf:
          - type: number
          - type: 'null'
        now_gbps:
          anyOf:
          - type: number
          - type: 'null'
        is_partial:
          type: boolean
        peak_gbps:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - tier
      - direction
      - where
      - answer
      - left_gbps
      - now_gbps
      - is_partial
      - peak_gbps
    Routes:
      title: Routes
      type: object
      properties:
        gbps:
          anyOf:
          - type: number
          - type: 'null'
        busiest_links:
          type: array
          items:
            $ref: '#/components/schemas/BusyLink'
        ports_affected:
          type: object
          propertyNames:
            enum:
            - failed-link
            - hole
            - last-lid
            - loop
            - no-table
          additionalProperties:
            type: integer
        dead_ends:
          type: array
          items:
            $ref: '#/components/schemas/DeadEnd'
      required:
      - gbps
      - busiest_links
      - ports_affected
      - dead_ends
    RuleGuard:
      title: RuleGuard
      type: object
      properties:
        name:
          type: string
        for_s:
          type: number
        series:
          type: integer
        judged:
          type: string
          default: ''
      required:
      - name
      - for_s
      - series
    RunOutage:
      title: RunOutage
      description: What one run has out, or may have out.
      type: object
      properties:
        run:
          type: integer
        failed:
          type: array
          items:
            type: string
        cordoned:
          type: array
          items:
            type: string
        is_stuck:
          type: boolean
        since:
          type: string
      required:
      - run
      - failed
      - cordoned
      - is_stuck
      - since
    Scenario:
      title: Scenario
      description: A state of the fabric, by failure name.
      type: object
      properties:
        failed:
          type: array
          items:
            type: string
          uniqueItems: true
          default: []
        slow_gbps:
          type: object
          additionalProperties:
            anyOf:
            - type: number
            - type: 'null'
          default: {}
        emptied:
          type: array
          items:
            type: string
          uniqueItems: true
          default: []
      required: []
    SearchHit:
      title: SearchHit
      type: object
      properties:
        kind:
          type: string
        name:
          type: string
        detail:
          type: string
        fabric:
          anyOf:
          - type: string
          - type: 'null'
        url:
          type: string
      required:
      - kind
      - name
      - detail
      - fabric
      - url
    SearchResult:
      title: SearchResult
      type: object
      properties:
        exact:
          type: array
          items:
            $ref: '#/components/schemas/SearchHit'
        others:
          type: array
          items:
            $ref: '#/components/schemas/SearchHit'
        is_cut_short:
          type: boolean
      required:
      - exact
      - others
      - is_cut_short
    ServiceLeft:
      title: ServiceLeft
      type: object
      properties:
        service:
          type: string
        left:
          type: array
          items:
            type: string
        lost:
          type: array
          items:
            type: string
      required:
      - service
      - left
      - lost
    ServiceRisk:
      title: ServiceRisk
      type: object
      properties:
        service:
          type: string
        instances:
          type: array
          items:
            type: string
        leave_none:
          type: array
          items:
            type: string
        leave_one:
          type: array
          items:
            type: string
      required:
      - service
      - instances
      - leave_none
      - leave_one
    Settle:
      title: Settle
      description: 'Waits until throughput is stable: at the baseline, or while something
        is out, at any useful level.'
      type: object
      properties:
        kind:
          enum:
          - wait-stable
        title:
          type: string
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        expected_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        confirmed_with:
          type: integer
          default: 0
      required:
      - kind
      - title
    ShareLeft:
      title: ShareLeft
      type: object
      properties:
        name:
          type: string
        share:
          type: number
      required:
      - name
      - share
    SharedTier:
      title: SharedTier
      type: object
      properties:
        role:
          type: string
        planes:
          type: array
          items:
            type: array
            items:
              $ref: '#/components/schemas/Cell'
      required:
      - role
      - planes
    Shares:
      title: Shares
      type: object
      properties:
        bisection:
          anyOf:
          - type: number
          - type: 'null'
        alltoall:
          anyOf:
          - type: number
          - type: 'null'
        storage:
          anyOf:
          - type: number
          - type: 'null'
          default: null
      required:
      - bisection
      - alltoall
    SkippedLine:
      title: SkippedLine
      type: object
      properties:
        number:
          type: integer
        text:
          type: string
        source:
          type: string
          default: ''
      required:
      - number
      - text
    SourceAge:
      title: SourceAge
      type: object
      properties:
        name:
          type: string
        read_at:
          anyOf:
          - type: string
          - type: 'null'
        is_stale:
          type: boolean
        simulated:
          type: boolean
          default: false
      required:
      - name
      - read_at
      - is_stale
    SourceSeen:
      title: SourceSeen
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        kind:
          type: string
        read_at:
          anyOf:
          - type: string
          - type: 'null'
        error:
          type: string
        paused:
          type: boolean
      required:
      - id
      - name
      - kind
      - read_at
      - error
      - paused
    Standing:
      title: Standing
      description: '`gate` is for the change''s next move, and null where it has none.'
      type: object
      properties:
        gate:
          anyOf:
          - $ref: '#/components/schemas/Readiness'
          - type: 'null'
        approved_by:
          type: array
          items:
            type: string
        approvals_missing:
          type: array
          items:
            type: string
        consents_missing:
          type: array
          items:
            $ref: '#/components/schemas/NeededConsent'
        owning_teams:
          type: array
          items:
            $ref: '#/components/schemas/OwningTeam'
      required:
      - gate
      - approved_by
      - approvals_missing
      - consents_missing
      - owning_teams
    State:
      title: State
      description: '`design` is a revision''s id. `present` is what the faults and
        the outages add up to.'
      type: object
      properties:
        design:
          type: integer
        verified_at:
          type: string
        doubts:
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
        sources:
          type: array
          items:
            $ref: '#/components/schemas/SourceSeen'
        faults:
          type: array
          items:
            $ref: '#/components/schemas/FaultSeen'
        outages:
          type: array
          items:
            $ref: '#/components/schemas/RunOutage'
        present:
          $ref: '#/components/schemas/Scenario'
        planned:
          type: array
          items:
            $ref: '#/components/schemas/PlannedWork'
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/JobSeen'
        job_sources:
          type: array
          items:
            $ref: '#/components/schemas/JobSource'
        jobs_listed_at:
          anyOf:
          - type: string
          - type: 'null'
        job_doubts:
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
      required:
      - design
      - verified_at
      - doubts
      - sources
      - faults
      - outages
      - present
      - planned
      - jobs
      - job_sources
      - jobs_listed_at
      - job_doubts
    Summary:
      title: Summary
      description: The JSON of `fabricops inspect`. Here `hosts` are end nodes of
        every role.
      type: object
      properties:
        captured_at:
          anyOf:
          - type: string
          - type: 'null'
        detours:
          type: boolean
        domains:
          type: object
          additionalProperties:
            type: integer
        format:
          type: string
        hosts:
          type: integer
        inferences:
          type: array
          items:
            type: string
        links:
          type: integer
        name:
          type: string
        partial:
          type: boolean
        pods:
          type: array
          items:
            type: string
        rails:
          type: array
          items:
            type: string
        rates:
          type: array
          items:
            $ref: '#/components/schemas/RateCount'
        roles:
          type: object
          additionalProperties:
            type: integer
        routing:
          enum:
          - adaptive
          - ecmp
          - not-stated
          - static
        skipped_lines:
          type: array
          items:
            $ref: '#/components/schemas/SkippedLine'
        switch_links:
          type: integer
        switches:
          type: integer
        warnings:
          type: array
          items:
            type: string
      required:
      - captured_at
      - detours
      - domains
      - format
      - hosts
      - inferences
      - links
      - name
      - partial
      - pods
      - rails
      - rates
      - roles
      - routing
      - skipped_lines
      - switch_links
      - switches
      - warnings
    Surroundings:
      title: Surroundings
      description: 'Each list holds at most a dozen: the largest jobs, the most urgent
        cases, the newest faults.'
      type: object
      properties:
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/JobBrief'
        job_count:
          type: integer
        cases:
          type: array
          items:
            $ref: '#/components/schemas/CaseBrief'
        case_count:
          type: integer
        faults:
          type: array
          items:
            type: string
        fault_count:
          type: integer
      required:
      - jobs
      - job_count
      - cases
      - case_count
      - faults
      - fault_count
    Suspect:
      title: Suspect
      type: object
      properties:
        links:
          type: array
          items:
            type: string
        pairs:
          type: array
          items:
            $ref: '#/components/schemas/HostPair'
        text:
          type: string
        host:
          type: string
          default: ''
      required:
      - links
      - pairs
      - text
    SwitchProgress:
      title: SwitchProgress
      type: object
      properties:
        switch:
          type: string
        current:
          type: string
        source:
          enum:
          - connector
          - design
          - run
        status:
          enum:
          - done
          - failed
          - planned
          - skipped
        read_back:
          type: string
          default: ''
        provenance:
          type: string
          default: ''
      required:
      - switch
      - current
      - source
      - status
    Symptom:
      title: Symptom
      type: object
      properties:
        signal:
          type: string
        values:
          type: array
          items:
            anyOf:
            - type: number
            - type: 'null'
        times_limit:
          type: number
        sustained:
          type: boolean
      required:
      - signal
      - values
      - times_limit
      - sustained
    TablesAnswer:
      title: TablesAnswer
      type: object
      properties:
        routes:
          $ref: '#/components/schemas/Routes'
        problems:
          type: array
          items:
            type: string
        modelled_gbps:
          anyOf:
          - $ref: '#/components/schemas/Bracket'
          - type: 'null'
        doubts:
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
      required:
      - routes
      - problems
      - modelled_gbps
      - doubts
    TakeBaseline:
      title: TakeBaseline
      type: object
      properties:
        kind:
          enum:
          - baseline
        title:
          type: string
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        expected_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        confirmed_with:
          type: integer
          default: 0
        seconds:
          type: number
      required:
      - kind
      - title
      - seconds
    Task:
      title: Task
      description: A person does something, and confirms it.
      type: object
      properties:
        kind:
          enum:
          - task
        title:
          type: string
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        expected_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        confirmed_with:
          type: integer
          default: 0
        instruction:
          type: string
        record:
          type: array
          items:
            type: string
          default: []
        timeout_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
      required:
      - kind
      - title
      - instruction
    TextFile:
      title: TextFile
      type: object
      properties:
        content:
          type: string
        filename:
          type: string
          default: upload
      required:
      - content
    Thresholds:
      title: Thresholds
      type: object
      properties:
        hold_s:
          type: number
          default: 10
        band_share:
          type: number
          default: 0.05
        band_sigmas:
          type: number
          default: 3
        min_level:
          type: number
          default: 0.25
        max_band_share:
          type: number
          default: 0.25
        min_samples:
          type: integer
          default: 5
        max_gap_steps:
          type: number
          default: 3
      required: []
    Timings:
      title: Timings
      description: Named as a plan's settings are.
      type: object
      properties:
        step_s:
          type: number
        stale_after_s:
          type: number
        baseline_s:
          type: number
        hold_s:
          type: number
        min_samples:
          type: integer
        observe_s:
          type: number
        settle_timeout_s:
          type: number
      required:
      - step_s
      - stale_after_s
      - baseline_s
      - hold_s
      - min_samples
      - observe_s
      - settle_timeout_s
    Trial:
      title: Trial
      type: object
      properties:
        start:
          type: string
        end:
          type: string
        step_s:
          type: integer
        watched_share:
          type: number
        firing_count:
          type: integer
        firings:
          type: array
          items:
            $ref: '#/components/schemas/Firing'
        warnings:
          type: array
          items:
            type: string
      required:
      - start
      - end
      - step_s
      - watched_share
      - firing_count
      - firings
      - warnings
    Twin:
      title: Twin
      type: object
      properties:
        name:
          type: string
        label:
          type: string
        is_recorded:
          type: boolean
      required:
      - name
      - label
      - is_recorded
    Undo:
      title: Undo
      type: object
      properties:
        kind:
          enum:
          - undo
        title:
          type: string
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        expected_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        confirmed_with:
          type: integer
          default: 0
        of:
          type: string
      required:
      - kind
      - title
      - of
    Unmatched:
      title: Unmatched
      type: object
      properties:
        name:
          type: string
        place:
          type: string
      required:
      - name
      - place
    UnplacedAdapter:
      title: UnplacedAdapter
      type: object
      properties:
        name:
          type: string
        hosts:
          type: array
          items:
            type: string
        free_ports:
          type: array
          items:
            type: string
      required:
      - name
      - hosts
      - free_ports
    Verify:
      title: Verify
      description: A reading that must be as expected. Through the manual connector,
        a person looks.
      type: object
      properties:
        kind:
          enum:
          - check
        title:
          type: string
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        expected_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        confirmed_with:
          type: integer
          default: 0
        connector:
          type: string
        operation:
          type: string
        targets:
          type: array
          items:
            type: string
        arguments:
          type: object
          additionalProperties:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
          default: {}
        instruction:
          type: string
          default: ''
        record:
          type: array
          items:
            type: string
          default: []
        expect:
          type: string
          default: ''
        within_s:
          type: number
          default: 0
        proves:
          type: array
          items:
            enum:
            - affinity
            - counters
            - links
            - routing
            - workload
          default: []
        version:
          type: string
          default: ''
      required:
      - kind
      - title
      - connector
      - operation
      - targets
    Watch:
      title: Watch
      type: object
      properties:
        kind:
          enum:
          - watch
        title:
          type: string
        wave:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        expected_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        confirmed_with:
          type: integer
          default: 0
        seconds:
          type: number
      required:
      - kind
      - title
      - seconds
    WavePrediction:
      title: WavePrediction
      type: object
      properties:
        impact:
          $ref: '#/components/schemas/Impact'
        level:
          anyOf:
          - type: number
          - type: 'null'
        blast_radius:
          $ref: '#/components/schemas/BlastRadius'
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/JobImpact'
        redundancy_removed:
          type: array
          items:
            type: string
      required:
      - impact
      - level
      - blast_radius
      - jobs
      - redundancy_removed
    WhatIf:
      title: WhatIf
      type: object
      properties:
        failed:
          type: array
          items:
            type: string
        present_faults:
          $ref: '#/components/schemas/Scenario'
        outages:
          type: array
          items:
            $ref: '#/components/schemas/RunOutage'
        doubts:
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
        inventory_gaps:
          type: array
          items:
            $ref: '#/components/schemas/InventoryGap'
        designed:
          $ref: '#/components/schemas/Figures'
        now:
          $ref: '#/components/schemas/Figures'
        impact:
          $ref: '#/components/schemas/Impact'
        shares_of_now:
          $ref: '#/components/schemas/Shares'
        blast_radius:
          $ref: '#/components/schemas/BlastRadius'
        explanation:
          $ref: '#/components/schemas/Explanation'
        services:
          type: array
          items:
            $ref: '#/components/schemas/ServiceLeft'
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/JobImpact'
        warnings:
          type: array
          items:
            type: string
        headroom:
          anyOf:
          - $ref: '#/components/schemas/Headroom'
          - type: 'null'
          default: null
      required:
      - failed
      - present_faults
      - outages
      - doubts
      - inventory_gaps
      - designed
      - now
      - impact
      - shares_of_now
      - blast_radius
      - explanation
      - services
      - jobs
      - warnings
    WorstFailure:
      title: WorstFailure
      type: object
      properties:
        name:
          type: string
        label:
          type: string
        verdict:
          type: string
        hosts_lost:
          type: integer
        share:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - name
      - label
      - verdict
      - hosts_lost
      - share
    Error:
      type: object
      required:
      - code
      - detail
      properties:
        code:
          type: string
        detail:
          type: string
        fields:
          type: object
          additionalProperties:
            type: array
            items:
              type: string
  securitySchemes:
    cookieAuth:
      type: apiKey
      in: cookie
      name: sessionid
    token:
      type: http
      scheme: bearer
  parameters:
    Idempotency-Key:
      name: Idempotency-Key
      in: header
      description: Any unique text of up to 255 characters. For 24 hours a repeat
        gets the first answer.
      schema:
        type: string
    If-Match:
      name: If-Match
      in: header
      description: The `ETag` of what was read. If the record has changed since, the
        answer is 412.
      schema:
        type: string
