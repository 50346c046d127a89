-- Why a claim does not fit the vocabulary, or null. An entity of unknown type fits: only evidence rejects.
-- Types are read with the claim's own scopes, so that a hidden record cannot reject it.
create or replace function ledger_data.misfit(
    r ledger_data.reading, p_subject_id text, p_predicate text, p_object_id text, p_value jsonb, p_scopes text[]
) returns table (reason text, needs_review boolean)
language sql stable as $$
    select
        case
            when p.predicate is null and not r.is_open then format('%s is not in the vocabulary', p_predicate)
            when not ledger_data.is_of_type(p_value, p.value_type) then format(
                '%s takes %s, not %s', p_predicate,
                case p.value_type when 'text' then 'text' when 'date' then 'an ISO date' else 'a ' || p.value_type end,
                case when p_value is null then 'an entity' when jsonb_typeof(p_value) <> 'string' then 'a ' || jsonb_typeof(p_value)
                    when p.value_type = 'date' then 'other text' else 'text' end
            )
            when p.object_types is not null and p_object_id is null
                then format('%s takes an entity of type %s, not a value', p_predicate, allowed.objects)
            when p.subject_types is not null and (
                select type <> all(p.subject_types) from ledger_data.entity_record(r, p_scopes, p_subject_id)
            ) then format('the subject of %s must be of type %s', p_predicate, allowed.subjects)
            when p.object_types is not null and (
                select type <> all(p.object_types) from ledger_data.entity_record(r, p_scopes, p_object_id)
            ) then format('the object of %s must be of type %s', p_predicate, allowed.objects)
        end,
        coalesce(p.needs_review, false)
    from (select) one
    left join ledger_data.predicate_rules(r, p_predicate) p on true,
        lateral (
            select array_to_string(p.subject_types, ' or ') as subjects,
                array_to_string(p.object_types, ' or ') as objects
        ) allowed
$$;
