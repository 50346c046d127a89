-- A source or an extractor version may be retracted for the old scopes alone. What fell with it must not come back, so
-- this lists the documents and claims that need a retraction of their own. Changing a document's source does free it.
-- It refuses a move into a retraction, which takes no new writes.
create or replace function ledger_data.retractions_to_carry(p_tenant text, p_ids text[], p_old text[], p_new text[], p_source_id text)
returns jsonb
language plpgsql stable as $$
declare
    v_carried jsonb;
    v_refusal text;
begin
    if not exists (select from ledger_data.withdrawals where tenant_id = p_tenant and kind in ('source', 'extractor')) then
        return '[]';
    end if;
    with moved as materialized (
        select *, ledger_data.moved_scopes(scopes, p_old, p_new) as new_scopes from (
            select 'document' as kind, document_id as target, scopes, 'source' as origin_kind,
                coalesce(p_source_id, source_id) as origin, coalesce(p_source_id = source_id, true) as is_same
            from ledger_data.documents where tenant_id = p_tenant and document_id = any(p_ids)
            union
            select 'claim', claim_id, scopes, 'extractor', extractor_version, true
            from ledger_data.claims where tenant_id = p_tenant and document_id = any(p_ids)
            union
            select 'mention', null, p_old, 'extractor', extractor_version, true
            from ledger_data.entities where tenant_id = p_tenant and document_id = any(p_ids)
            union
            select 'mention', null, p_old, 'extractor', extractor_version, true
            from ledger_data.events where tenant_id = p_tenant and document_id = any(p_ids)
        ) records
    )
    select jsonb_agg(jsonb_build_object(
            'kind', m.kind, 'target', m.target, 'scopes', m.new_scopes, 'reason', format('%s %s: %s', was.kind, was.target, was.reason)
        )) filter (
            -- A retraction that the new audience cannot see does not do.
            where was.target is not null and m.kind <> 'mention' and (will.scopes <@ m.new_scopes) is not true and own.target is null
        ),
        min(case
            when was.target is null and will.target is not null then format(
                'The %s %L is retracted for the new scopes, and takes no new writes until a reviewer reinstates it.', m.origin_kind, m.origin
            )
            when was.target is not null and will.target is null and m.kind = 'mention' then format(
                'The extractor %L is retracted for the present scopes but not the new ones, so the names and events that it found '
                'would come back. Retract it for the new scopes too, or reinstate it.', m.origin
            )
        end)
    into v_carried, v_refusal
    from moved m
    left join ledger_data.withdrawal(p_tenant, m.origin_kind, m.origin, m.scopes) was on m.is_same
    left join ledger_data.withdrawal(p_tenant, m.origin_kind, m.origin, m.new_scopes) will on true
    left join ledger_data.withdrawal(p_tenant, m.kind, m.target) own on true;
    if v_refusal is not null then
        raise sqlstate 'LG001' using message = v_refusal;
    end if;
    return coalesce(v_carried, '[]');
end
$$;
