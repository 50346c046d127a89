create or replace function ledger_data.add_entities(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_numbers bigint[] := ledger_data.draw_numbers(jsonb_array_length(p_rows));
    v_outcomes ledger_data.outcome[];
    v_written bigint[];
    v_scope_sets text[];
    v_rows ledger_data.entities[];
begin
    with checked as materialized (
        select g.*, s.scopes, refusal.*, cited.revision_no, case
            when refusal.reason is not null then 'refused'
            when g.extractor_version is null and (
                select (name, type, description, identifiers) is not distinct from
                    (g.name, g.type, g.description, g.identifiers)
                from ledger_data.entities
                where tenant_id = v_tenant and entity_id = g.entity_id and scopes = s.scopes
                    and document_id is not distinct from g.source_document_id and extractor_version is null
                order by entry_no desc, record_no desc limit 1
            ) then 'present'
            when g.extractor_version is not null and exists (
                select from ledger_data.entities
                where tenant_id = v_tenant and entity_id = g.entity_id and document_id = g.source_document_id
                    and (extractor_version, revision_no, span_start) = (g.extractor_version, cited.revision_no, g.span_start)
                offset 0
            ) then 'present'
            else 'created'
        end as status
        from jsonb_to_recordset(p_rows) g (
            line integer, entity_id text, name text, type text, description text, identifiers jsonb,
            policy_scope text[], source_document_id text, source_revision text, extractor_version text,
            span_start integer, span_end integer
        )
        left join lateral (
            select * from ledger_data.cited_revision(v_tenant, g.source_document_id, g.source_revision, true)
            where g.source_document_id is not null offset 0
        ) cited on true
        cross join lateral (select ledger_data.scope_set(g.policy_scope || cited.scopes) as scopes offset 0) s
        left join lateral (
            select cited.field, cited.reason where cited.reason is not null
            union all
            select 'policy_scope', 'you do not hold all these scopes' where not ledger_data.holds(s.scopes)
            limit 1
        ) refusal on true
    )
    select array_agg((line, entity_id, status, field, reason)::ledger_data.outcome),
        array_agg((
            e.*, scopes, record_no, gen_random_uuid(), entity_id, name, type, description, identifiers,
            source_document_id, extractor_version, case when span_start is not null then revision_no end, span_start,
            span_end
        )::ledger_data.entities) filter (where status = 'created'),
        array_agg(record_no) filter (where status = 'created'),
        array_agg(distinct scopes::text) filter (where status = 'created')
    into v_outcomes, v_rows, v_written, v_scope_sets
    from (select *, v_numbers[row_number() over (order by line)] as record_no from checked) numbered;
    insert into ledger_data.entities select * from unnest(v_rows);

    perform ledger_data.note_scope_set(e, scopes::text[]) from unnest(v_scope_sets) scopes;
    perform ledger_data.enqueue(v_tenant, 'validate', v_written);
    perform ledger_data.enqueue_names(v_tenant, v_written);
    return query select * from unnest(v_outcomes);
end
$$;
call ledger_data.expose('ledger_data.add_entities', '{ledger_service}');
