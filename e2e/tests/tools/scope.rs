//! What the chart sends to the policy, beside what the module would deny.
