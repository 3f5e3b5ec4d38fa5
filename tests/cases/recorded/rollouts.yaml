# A set's rollouts with Argo CD's application controller. Written by the rollouts benchmark.
- act: a new set
  applications:
  - s-canary has first, and is Synced and Healthy
  - s-prod-a has nothing, and is OutOfSync and Missing
  - s-prod-b has nothing, and is OutOfSync and Missing
  message: wave 2 waits for `strew rollout approve`
  phase: AwaitingApproval
- act: its approval
  applications:
  - s-canary has first, and is Synced and Healthy
  - s-prod-a has first, and is Synced and Healthy
  - s-prod-b has first, and is Synced and Healthy
  message: revision R has reached every wave
  phase: Complete
- act: a commit that is Degraded
  applications:
  - s-canary has first, and is OutOfSync and Healthy
  - s-prod-a has first, and is OutOfSync and Healthy
  - s-prod-b has first, and is OutOfSync and Healthy
  message: 'revision R was rolled back: in wave 1, 1 of 1 failed, and 0 may: s-canary
    is Degraded'
  phase: RolledBack
- act: a commit that cannot be applied
  applications:
  - s-canary has first, and is OutOfSync and Healthy
  - s-prod-a has first, and is OutOfSync and Healthy
  - s-prod-b has first, and is OutOfSync and Healthy
  message: 'revision R was rolled back: in wave 1, 1 of 1 failed, and 0 may: s-canary
    failed to sync'
  phase: RolledBack
- act: a good commit
  applications:
  - s-canary has second, and is Synced and Healthy
  - s-prod-a has first, and is OutOfSync and Healthy
  - s-prod-b has first, and is OutOfSync and Healthy
  message: wave 2 waits for `strew rollout approve`
  phase: AwaitingApproval
- act: its approval
  applications:
  - s-canary has second, and is Synced and Healthy
  - s-prod-a has second, and is Synced and Healthy
  - s-prod-b has second, and is Synced and Healthy
  message: revision R has reached every wave
  phase: Complete
