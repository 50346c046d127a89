-- For each of these pieces of text: its source, the writer's date if one was stated, and the claims that quote it.
create or replace function ledger_data.passage_standing(p_passages jsonb, p_known_at timestamptz)
returns table (place integer, source_id text, weight float8, said_on date, claim_ids text[])
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    -- A claim of another revision is matched by its quote, which has to be read. So only the latest are.
    c_most_carried constant integer := 200;
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select given.place, d.source_id, w.weight,
        (
            select (p.published_at at time zone 'UTC' + coalesce(p.utc_offset, 0) * interval '1 second')::date
            from ledger_data.publications p cross join ledger_data.known_by(v_tenant, p.entry_no, p_known_at)
            where p.tenant_id = v_tenant and p.revision_no = v.record_no and p.is_stated and p.scopes <@ v_scopes
            order by p.published_at limit 1
        ),
        array(
            select c.claim_id from ledger_data.claims c
            where c.tenant_id = v_tenant and c.document_id = given.document_id and c.revision = given.revision
                and c.span_start < given.span_end and c.span_end > given.span_start and c.scopes <@ v_scopes
                and c.grounding is distinct from 'not found'
        ) || array(
            select carried.claim_id from (
                select c.claim_id, c.revision_no, c.span_start, c.span_end from ledger_data.claims c
                where c.tenant_id = v_tenant and c.document_id = given.document_id and c.revision <> given.revision
                    and c.scopes <@ v_scopes and c.grounding is distinct from 'not found'
                order by c.record_no desc limit c_most_carried
            ) carried, lateral (
                select ledger_data.excerpt(o.body, o.marks, carried.span_start, carried.span_end) as quote
                from ledger_data.revisions o where o.tenant_id = v_tenant and o.record_no = carried.revision_no offset 0
            ) said
            where strpos(given.quote, said.quote) > 0 or strpos(said.quote, given.quote) > 0
        )
    from jsonb_to_recordset(p_passages) given (
            place integer, document_id text, revision text, span_start integer, span_end integer, quote text
        ),
        lateral (
            select source_id from ledger_data.documents
            where tenant_id = v_tenant and document_id = given.document_id and scopes <@ v_scopes offset 0
        ) d,
        lateral (
            select record_no from ledger_data.revisions
            where tenant_id = v_tenant and document_id = given.document_id and revision = given.revision offset 0
        ) v,
        ledger_data.source_weight(v_tenant, d.source_id, p_known_at) w;
end
$$;
call ledger_data.expose('ledger_data.passage_standing', '{ledger_analyst, ledger_service, ledger_worker}');
