-- Each call that was paid for, and its reply if that could be used. A reply is erased with any document or entity
-- that went into its request.
create table if not exists ledger_data.model_calls (
    tenant_id text not null,
    call_no bigint not null default nextval('ledger_data.numbers'),
    request_digest text not null,
    purpose text not null,
    model text not null,
    document_ids text[] not null,
    entity_ids text[] not null,
    reply text,
    prompt_tokens integer not null,
    completion_tokens integer not null,
    slot text,  -- for answers: a digest of the question and of all that it was asked under
    primary key (tenant_id, call_no)
);
create index if not exists model_calls_by_request on ledger_data.model_calls (tenant_id, request_digest);
create index if not exists model_calls_by_slot
    on ledger_data.model_calls (tenant_id, slot) where slot is not null and reply is not null;
alter table ledger_data.model_calls enable row level security;
