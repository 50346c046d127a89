-- Each claim in the names that its own document gave, with its quote and the text just before, for pronouns.
-- `context` is that of its chunk, and `lead` is the chunk up to the quote's end.
create or replace function ledger_data.claims_to_check(p_claim_nos bigint[])
returns table (
    claim_no bigint, document_id text, title text, published_at timestamptz, before text, quote text, subject text,
    predicate text, object text, valid_from timestamptz, valid_from_precision text, valid_to timestamptz,
    valid_to_precision text, stance text, unit text, context text, lead text, utc_offset integer
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select c.record_no, c.document_id, (select t.title from ledger_data.revision_details(v_tenant, c.document_id, c.revision) t),
        case when c.observed_is_stated then c.observed_at end,
        case when c.span_start = 0 then ''
            else ledger_data.quote(v_tenant, c.revision_no, greatest(c.span_start - 300, 0), c.span_start) end,
        ledger_data.quote(v_tenant, c.revision_no, c.span_start, c.span_end), names.subject, c.predicate,
        coalesce(names.object, c.value #>> '{}'), c.valid_from, c.valid_from_precision, c.valid_to, c.valid_to_precision,
        ledger_data.stance_of(c.stance, c.grounding, c.valid_from), c.unit,
        -- A message's first chunk has its speaker in its text, which may be further back than `before` reaches.
        nullif(concat_ws(e'\n', case when chunk.span_start = 0 and c.span_start > 300 then
            ledger_data.speaker_of(v_tenant, c.document_id, c.revision) || ':'
        end, chunk.context), ''),
        ledger_data.quote(v_tenant, c.revision_no, coalesce(chunk.span_start, c.span_start), c.span_end),
        (select o.utc_offset from ledger_data.writers_offset(v_tenant, c.revision_no) o)
    from ledger_data.claims c
    cross join lateral (
        select min(e.name) filter (where e.entity_id = c.subject_id) as subject,
            min(e.name) filter (where e.entity_id = c.object_id) as object
        from ledger_data.entities e
        where e.tenant_id = v_tenant and e.entity_id in (c.subject_id, c.object_id) and e.document_id = c.document_id
    ) names
    left join lateral (
        select k.span_start, k.context from ledger_data.chunks k
        where k.tenant_id = v_tenant and k.revision_no = c.revision_no and k.span_start <= c.span_start
        order by k.span_start desc limit 1
    ) chunk on true
    left join ledger_data.latest_decision(v_tenant, c.record_no, null) d on true
    where c.tenant_id = v_tenant and c.record_no = any(p_claim_nos) and coalesce(d.state, 'candidate') = 'candidate'
        and not exists (select from ledger_data.support_checks s where s.tenant_id = v_tenant and s.claim_no = c.record_no)
    order by c.record_no;
end
$$;
call ledger_data.expose('ledger_data.claims_to_check', '{ledger_worker}');
