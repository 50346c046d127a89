-- The last 20 documents with just these scopes, whose ids end in p_part, and that were given this text before a time.
-- Thousands of messages may say "Yes", so a part is found by its own index.
create or replace function ledger_data.same_texts(
    p_tenant text, p_scopes text[], p_revision text, p_part text, p_before timestamptz
) returns table (document_id text)
language sql stable as $$
    (
        select v.document_id from ledger_data.revisions v
        where p_part = '' and v.tenant_id = p_tenant and v.revision = p_revision and v.length > 0
            and v.recorded_at < p_before and v.scopes = p_scopes
        order by v.recorded_at desc, v.record_no desc limit 20
    ) union all (
        select v.document_id from ledger_data.revisions v
        where p_part <> '' and v.tenant_id = p_tenant and v.revision = p_revision and v.length > 0
            and v.recorded_at < p_before and v.scopes = p_scopes and v.document_id like '%#%'
            and split_part(v.document_id, '#', -1) = split_part(p_part, '#', -1) and right(v.document_id, length(p_part)) = p_part
        order by v.recorded_at desc, v.record_no desc limit 20
    )
$$;
